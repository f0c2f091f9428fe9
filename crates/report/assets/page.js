"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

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
