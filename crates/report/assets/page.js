"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// The calculator answers as `thumbrule predict` does. An unknown value is null.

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

/** A field's value; undefined if it is no number. 1,500 could be either of two. */
function read(field, { levels, codes }) {
  if (levels) return field.selectedIndex ? levels[field.selectedIndex - 1] ?? ANOTHER : null;
  const text = field.value.trim().replace("\u2212", "-");
  if (/^(unknown)?$/i.test(text) || codes.includes(text)) return null;
  const isNumber = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(text);
  if (!isNumber || /^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) return undefined;
  const number = Number(text.replace(",", "."));
  return codes.some((code) => code && Number(code) === number) ? null : number;
}

/** The style, headline and explanation of an answer. */
function wording(program, { step, open }, rate, isEmpty) {
  if (isEmpty && open) return ["", "Enter what you know", "Leave the rest as unknown."];
  if (!step) return ["open", "No answer", "The rule needs a value that is unknown."];
  if (open) {
    const why = `As entered the rule says ${step.claim}, but an unknown value could change that.`;
    return ["open", "It depends on an unknown value", why];
  }
  return [step === program.otherwise ? "cleared" : "flagged", `Predict ${step.claim}`, rate];
}

function calculate(form, program) {
  const fields = all("input, select", form);
  const entered = fields.map((field, at) => read(field, program.inputs[at]));
  fields.forEach((field, at) => field.setAttribute("aria-invalid", entered[at] === undefined));
  const wrong = program.inputs[entered.indexOf(undefined)];
  const values = new Map(program.inputs.map(({ name }, at) => [name, entered[at] ?? null]));
  const result = predict(program, values);
  const checks = result.checks.flat();
  all(".checks li", form).forEach((line, at) => {
    const { met, unknown, test } = checks[at];
    const isOpen = unknown && typeof test !== "string";
    line.classList.toggle("met", met);
    line.lastElementChild.textContent = met ? "holds" : isOpen ? "unknown" : "does not hold";
  });
  const pattern = checks.reduce((bits, { met }, at) => bits + met * 2 ** at, 0);
  const key = String(form.dataset.by === "pattern" ? pattern : result.at);
  const rows = all("#card [data-key]");
  const [{ rule }] = program.steps;
  const points = rule.points && pointsOf(rule, result.checks[0].map((one) => one.met).values()) / 1000;
  const row = form.dataset.by === "points"
    ? rows.findLast((one) => Number(one.dataset.from) <= points) ?? rows[0]
    : rows.find((one) => one.dataset.key === key);
  rows.forEach((one) => one.classList.toggle("now", one === row && !result.open && !wrong));
  const output = form.querySelector("output");
  const [headline, detail] = output.children;
  [output.className, headline.textContent, detail.textContent] = wrong
    ? ["open", `Check ${wrong.name}`, "Type a plain number, such as 1500 or 1.5."]
    : wording(program, result, row?.dataset.rate, entered.every((value) => value === null));
  if (rule.points && result.step && !result.open && !wrong) {
    headline.textContent += ` (${points} point${points === 1 ? "" : "s"})`;
  }
  output.dataset.label = wrong ? "" : result.step?.label ?? "";
}

for (const form of all("#calculator")) {
  const program = JSON.parse(form.dataset.program);
  const update = () => calculate(form, program);
  form.addEventListener("input", update);
  form.addEventListener("reset", () => setTimeout(update));
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
  update();
}

// Each group of alternatives shows its best rule that needs no switched-off column.


function offer(box) {
  const switches = all("input", box);
  const needs = (option) => JSON.parse(option.dataset.needs).map((at) => switches[at]);
  const byRank = (a, b) => a.dataset.rank - b.dataset.rank;
  const leaders = all("li", box).flatMap((group) => {
    const options = all(".option", group).sort(byRank);
    const rest = group.querySelector("details");
    options.forEach((option) => (option.hidden = needs(option).some((one) => one.checked)));
    const usable = options.filter((option) => !option.hidden);
    rest.append(...options);
    rest.hidden = usable.length < 2;
    rest.querySelector("summary span").textContent = usable.length - 1;
    group.hidden = true;
    group.prepend(...usable.slice(0, 1));
    return usable.slice(0, 1);
  });
  const shown = leaders.sort(byRank).slice(0, box.dataset.shown);
  for (const { parentNode: group } of shown) {
    group.hidden = false;
    group.parentNode.append(group);
  }
  const inUse = new Set(shown.flatMap(needs));
  switches.forEach((one) => (one.parentNode.hidden &&= !inUse.has(one)));
  const off = switches.filter((one) => one.checked).map((one) => one.parentNode.textContent);
  const hint = box.querySelector(".hint");
  hint.hidden = off.length === 0;
  hint.firstElementChild.textContent = shown.length
    ? "These are the best that this page holds."
    : "Every rule on this page needs one of those columns.";
  hint.querySelector("b").textContent = off.join(", ");
}

for (const box of all(".alternatives")) {
  all("label", box).forEach((label) => (label.hidden = true));
  box.addEventListener("change", () => offer(box));
  box.querySelector("fieldset").hidden = false;
  offer(box);
}

for (const button of all("#print-card")) {
  button.hidden = false;
  button.addEventListener("click", () => {
    document.body.classList.add("card-only");
    print();
  });
}
addEventListener("beforeprint", () => all("details.class").forEach((one) => (one.open = true)));
addEventListener("afterprint", () => document.body.classList.remove("card-only"));
