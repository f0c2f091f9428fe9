// Answers as `thumbrule predict` does. An unknown value is null.

/** The most ways of filling the unknown values that are tried one by one. */
const MAX_FILLINGS = 128;
/** Stands for a level that the rule does not name. */
const ANOTHER = Symbol();

/** A rule's parts, each with its points, and the points needed. Thousandths add up exactly. */
function sumOf({ at_least: group, points: score }) {
  const whole = (points) => Math.round(points * 1000);
  return group
    ? { needed: group.count, items: group.of.map((rule) => ({ points: 1, rule })) }
    : { needed: whole(score.threshold),
        items: score.items.map(({ points, rule }) => ({ points: whole(points), rule })) };
}

/** The conditions in order, each with whether meeting it counts for the rule or against it. */
const conditionsOf = (rule, helps = true) => rule.condition
  ? [{ ...rule.condition, helps }]
  : sumOf(rule).items.flatMap((item) => conditionsOf(item.rule, helps === item.points >= 0));
const partsOf = (test) => (typeof test === "string" ? [test, []] : Object.entries(test)[0]);

function meets(test, value) {
  const [kind, operand] = partsOf(test);
  if (value === null) return kind === "missing";
  const equal = (level) => value === (typeof value === "number" ? Number(level) : level);
  switch (kind) {
    case "above": return value > operand;
    case "at_most": return value <= operand;
    case "below": return value < operand;
    case "at_least": return value >= operand;
    case "is": case "equals": case "in": return [operand].flat().some(equal);
    case "is_not": case "differs": case "not_in": return ![operand].flat().some(equal);
    case "missing": return false;
    case "present": return true;
  }
  throw new Error(`unknown test ${kind}`);
}

function compute(expression, values) {
  if ("column" in expression) return values.get(expression.column) ?? NaN;
  if ("number" in expression) return expression.number;
  const [operator, ...sides] = expression.binary;
  const [a, b] = sides.map((side) => compute(side, values));
  const versus = a === b ? 0 : a - b;
  return { plus: a + b, minus: a - b, times: a * b, over: b === 0 ? NaN : a / b, versus }[operator];
}

function valueOf(step, column, values) {
  const derived = step.derived.find(({ name }) => name === column);
  const value = derived ? compute(derived.expression, values) : values.get(column);
  return Number.isNaN(value) ? null : value;
}

/** The points of a rule's parts that hold, given an iterator of its conditions' answers. */
const pointsOf = (rule, answers) => sumOf(rule).items
  .reduce((sum, item) => sum + item.points * holds(item.rule, answers), 0);

function holds(rule, met) {
  const answers = met[Symbol.iterator]();
  return rule.condition ? answers.next().value : pointsOf(rule, answers) >= sumOf(rule).needed;
}

/** Values that between them answer the tests on one column in every possible way. */
function samples(tests) {
  const operands = tests.flatMap((test) => partsOf(test)[1]);
  if (!operands.some((one) => typeof one === "number")) return [...operands, ANOTHER];
  const cuts = operands.map(Number).sort((a, b) => a - b);
  return [-Infinity, ...cuts.flatMap((cut, at) => [cut, (cut + (cuts[at + 1] ?? Infinity)) / 2])];
}

/** Whether values in place of the unknown ones could give the other answer. */
function couldChange(rule, checks) {
  const fill = ({ test, helps }, yes) => (typeof test === "string" ? test === "present" : helps === yes);
  let fillings = [false, true].map((yes) =>
    checks.map((one) => (one.unknown ? fill(one, yes) : one.met)));
  for (const column of new Set(checks.filter((one) => one.unknown).map((one) => one.column))) {
    const tests = checks.filter((one) => one.column === column).map((one) => one.test);
    const values = samples(tests);
    if (tests.length < 2 || fillings.length * values.length > MAX_FILLINGS) continue;
    fillings = fillings.flatMap((filling) => values.map((value) =>
      checks.map((one, at) => (one.column === column ? meets(one.test, value) : filling[at]))));
  }
  const answer = holds(rule, checks.map((one) => one.met));
  return fillings.some((filling) => holds(rule, filling) !== answer);
}

function predict(program, values) {
  const checksOf = (step) => conditionsOf(step.rule).map((one) => {
    const value = valueOf(step, one.column, values);
    return { ...one, unknown: value === null, met: meets(one.test, value) };
  });
  const checks = program.steps.map(checksOf);
  // A line that names the default class gives the same label whether or not it holds.
  const { others } = program;
  const isSettled = others && !holds(others.rule, checksOf(others).map((one) => one.met))
    && !couldChange(others.rule, checksOf(others));
  let open = false;
  for (const [at, step] of program.steps.entries()) {
    if (program.omit && checks[at].some((one) => one.unknown)) return { checks, open: true };
    open ||= !isSettled && couldChange(step.rule, checks[at]);
    if (holds(step.rule, checks[at].map((one) => one.met))) return { checks, open, at, step };
  }
  return { checks, open, at: program.steps.length, step: program.otherwise };
}

/** The columns that a column of a rule is computed from. */
function sourcesOf(step, column) {
  const within = (part) => part.binary?.slice(1).flatMap(within) ?? [part.column ?? []].flat();
  return within(step.derived.find(({ name }) => name === column)?.expression ?? { column });
}

/** The unknown columns that could change the answer: by themselves if any can, or else together. */
function wanted(program, { checks, at }, values) {
  const steps = program.steps.slice(0, (at ?? checks.length) + 1);
  const needs = (step, name) => (one) => one.unknown && sourcesOf(step, one.column).includes(name);
  const unknown = [...values.keys()].filter((name) => values.get(name) === null
    && steps.some((step, line) => checks[line].some(needs(step, name))));
  const alone = unknown.filter((name) => steps.some((step, line) => couldChange(
    step.rule, checks[line].map((one) => ({ ...one, unknown: needs(step, name)(one) })))));
  return alone.length && !program.omit ? alone : unknown;
}

/** The derived columns that have no value because they divide by zero. */
function undivided(program, values) {
  const isZero = ({ binary: [operator, ...sides] = [] }) =>
    (operator === "over" && compute(sides[1], values) === 0) || sides.some(isZero);
  const derived = program.steps.flatMap((step) => step.derived);
  return [...new Set(derived.filter((one) => isZero(one.expression)).map((one) => one.name))];
}
