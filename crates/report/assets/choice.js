// Which rule the page shows: the reader's pick, or the first that needs no switched-off column.

const needsOf = (element) => JSON.parse(element.dataset.needs);

/** Each group of alternatives shows its best rule that is usable. */
function offer(box, isUsable) {
  const byRank = (a, b) => a.dataset.rank - b.dataset.rank;
  const leaders = all("li", box).flatMap((group) => {
    const options = all(".option", group).sort(byRank);
    const rest = group.querySelector("details");
    options.forEach((option) => (option.hidden = !isUsable(option)));
    const usable = options.filter(isUsable);
    rest.append(...options);
    rest.hidden = usable.length < 2;
    rest.querySelector("summary span").textContent = usable.length - 1;
    group.hidden = true;
    group.prepend(...usable.slice(0, 1));
    return usable.slice(0, 1);
  });
  for (const { parentNode: group } of leaders.sort(byRank).slice(0, box.dataset.shown)) {
    group.hidden = false;
    group.parentNode.append(group);
  }
}

for (const bar of all("#switches")) {
  const [answer, back] = [document.querySelector("#answer"), bar.querySelector("button")];
  const recommended = document.createElement("template");
  recommended.dataset.needs = bar.dataset.needs;
  recommended.innerHTML = answer.innerHTML;
  const [switches, others] = [all("input", bar), all("template")];
  let [shown, picked] = [recommended, null];

  const update = () => {
    const off = switches.filter((one) => one.checked).map((one) => one.value);
    const isUsable = (one) => !needsOf(one).some((name) => off.includes(name));
    const standIns = others.filter((one) => off.includes(one.dataset.without));
    // A search that found no rule says so only for its own column.
    const rest = others.filter((one) => needsOf(one).length || !("without" in one.dataset));
    const next = [picked ?? recommended, recommended, ...standIns, ...rest].find(isUsable);
    const focus = document.activeElement;
    if (next !== shown) answer.replaceChildren(next.content.cloneNode(true));
    shown = next;
    (answer.querySelector(".top") ?? answer.querySelector(".alarm")).after(bar);
    focus.focus({ preventScroll: true });
    for (const one of switches) {
      one.parentNode.hidden = !one.checked && !needsOf(shown).includes(one.value);
    }
    [bar.hidden, back.hidden] = [false, shown === recommended];
    all(".alternatives").forEach((box) => offer(box, isUsable));
    wakeTools();
  };

  for (const option of all(".option")) {
    const own = others.find((one) => one.dataset.rule === option.dataset.rule);
    const button = option.querySelector("button");
    button.hidden = !own;
    button.onclick = () => {
      picked = own;
      update();
      answer.scrollIntoView();
    };
  }
  back.onclick = () => {
    switches.forEach((one) => (one.checked = false));
    picked = null;
    update();
  };
  bar.onchange = update;
  addEventListener("pageshow", update);
  update();
}
