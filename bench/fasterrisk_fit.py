"""Runs in FasterRisk's own environment: reads a problem, and writes the points of its models."""

import sys

import numpy as np
from fasterrisk.fasterrisk import RiskScoreOptimizer

if __name__ == "__main__":
    problem = np.load(sys.argv[1])
    optimizer = RiskScoreOptimizer(problem["conditions"], 2.0 * problem["events"] - 1, k=4)
    optimizer.optimize()
    np.save(sys.argv[2], optimizer.get_models()[2])
