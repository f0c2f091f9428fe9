// The calculator's form: what was typed, and the words of the answer.

/** What a field holds: its `value`, null if unknown; or else the `readings` that its text has. */
function read(field, { levels, codes, dressing }, blanks) {
  if (levels) {
    const at = field.querySelector("select")?.selectedIndex ?? +field.querySelector(":checked").value;
    return { value: at ? levels[at - 1] ?? ANOTHER : null };
  }
  const typed = field.querySelector("input").value.trim();
  if (blanks.includes(typed.toLowerCase()) || codes.includes(typed)) return { value: null };
  const text = dressing.reduce((rest, part) => rest.replace(part, ""), typed).trim()
    .replace(/^[\u2212\u2013]/, "-");
  const asNumber = (thousands, point) => {
    const form = `^[+-]?((\\d+|[1-9]\\d{0,2}([${thousands}]\\d{3})+)([${point}]\\d*)?|[${point}]\\d+)(e[+-]?\\d+)?$`;
    const plain = text.replace(new RegExp(`[${thousands}]`, "g"), "").replace(",", ".");
    return new RegExp(form, "i").test(text) ? [Number(plain)] : [];
  };
  // As in a file, a lone point is a decimal point, but a lone comma may be either.
  const withPoint = asNumber(", '\u00a0\u202f", ".");
  const withComma = withPoint.length && text.includes(".") ? [] : asNumber(". '\u00a0\u202f", ",");
  const readings = [...new Set([...withPoint, ...withComma])];
  if (readings.length !== 1) return { readings };
  return { value: codes.some((code) => code && Number(code) === readings[0]) ? null : readings[0] };
}

const listed = (names) => new Intl.ListFormat("en").format(names);

/** The style, headline and explanation of an answer. */
function wording(program, result, values, rate) {
  const { step, open } = result;
  const asEntered = step ? `As entered the rule says ${step.claim}` : "The rule gives no answer";
  const far = program.inputs.find(({ name, levels, plausible }) => {
    const value = values.get(name);
    return !levels && plausible && value !== null
      && (value < (plausible[0] ?? -Infinity) || value > (plausible[1] ?? Infinity));
  });
  if (far) {
    const range = far.range.join(" to ");
    return ["open", `Check ${far.label}`, `The rule was made from values of about ${range}. ${asEntered}.`];
  }
  if (open && [...values.values()].every((value) => value === null)) {
    return ["", "Enter what you know", "Leave the rest as not known."];
  }
  const zero = undivided(program, values)
    .map((name) => ` ${name} divides by zero, and so counts as unknown.`).join("");
  if (!open) {
    const style = step === program.otherwise ? "cleared" : "flagged";
    return [style, `Predict ${step.claim}`, (rate ?? "") + zero];
  }
  const labelOf = (name) => program.inputs.find((input) => input.name === name).label;
  const names = listed(wanted(program, result, values).map(labelOf)) || "an unknown value";
  return step
    ? ["open", `It depends on ${names}`, `${asEntered}, but that could change.${zero}`]
    : ["open", "No answer", `The rule needs ${names}.${zero}`];
}

/** Asks for a field's number again, with a button for each way to read it. */
function query(field, { label }, readings) {
  const input = field.querySelector("input");
  const choice = (number) => Object.assign(document.createElement("button"), {
    type: "button",
    textContent: number,
    onclick() {
      input.value = number;
      input.dispatchEvent(new Event("input", { bubbles: true }));
    },
  });
  return readings.length
    ? ["open", `Which number is ${label}?`, ...readings.map(choice)]
    : ["open", `Check ${label}`, "Type a plain number, such as 1500 or 1.5."];
}

/** The row of the card that an answer falls in, and for a score its points. */
function placed(form, program, result) {
  const rows = all("#card [data-key]");
  const met = result.checks.flat().map((one) => one.met);
  const [{ rule }] = program.steps;
  const points = rule.points && pointsOf(rule, met.values()) / 1000;
  const pattern = met.reduce((bits, one, at) => bits + one * 2 ** at, 0);
  const key = String(form.dataset.by === "pattern" ? pattern : result.at);
  const row = form.dataset.by === "points"
    ? rows.findLast((one) => Number(one.dataset.from) <= points) ?? rows[0]
    : rows.find((one) => one.dataset.key === key);
  return { rows, row, points };
}

function calculate(form, program) {
  const fields = all(".field", form);
  const entered = fields.map((field, at) => read(field, program.inputs[at], program.blanks));
  fields.forEach((field, at) =>
    field.querySelector("input, select").setAttribute("aria-invalid", "readings" in entered[at]));
  const wrong = entered.findIndex((one) => one.readings);
  const values = new Map(program.inputs.map(({ name }, at) => [name, entered[at].value ?? null]));
  const result = predict(program, values);
  const checks = result.checks.flat();
  all(".checks li", form).forEach((line, at) => {
    const { met, unknown, test } = checks[at];
    const isOpen = unknown && typeof test !== "string";
    line.classList.toggle("met", met);
    line.lastElementChild.textContent = met ? "holds" : isOpen ? "unknown" : "does not hold";
  });
  const { rows, row, points } = placed(form, program, result);
  const [style, headline, ...detail] = wrong >= 0
    ? query(fields[wrong], program.inputs[wrong], entered[wrong].readings)
    : wording(program, result, values, row?.dataset.rate);
  const isFirm = ["flagged", "cleared"].includes(style);
  rows.forEach((one) => one.classList.toggle("now", one === row && isFirm));
  const total = isFirm && points !== undefined ? ` (${points} point${points === 1 ? "" : "s"})` : "";
  const output = form.querySelector("output");
  output.className = style;
  output.dataset.label = wrong >= 0 ? "" : result.step?.label ?? "";
  output.firstElementChild.textContent = headline + total;
  output.lastElementChild.replaceChildren(...detail);
}

/** Wakes the calculator and the card of the rule on show. */
function wakeTools() {
  for (const form of all("#calculator")) {
    const program = JSON.parse(form.dataset.program);
    form.oninput = () => calculate(form, program);
    form.onreset = () => void setTimeout(form.oninput);
    form.onsubmit = () => false;
    form.hidden = false;
    form.oninput();
  }
  for (const button of all("#print-card")) {
    button.hidden = false;
    button.onclick = () => {
      document.body.classList.add("card-only");
      print();
    };
  }
}

// A browser fills the fields again after Back, once the script has run.
addEventListener("pageshow", wakeTools);
wakeTools();
