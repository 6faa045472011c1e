// Draws what operations.py gives. All text goes in as text nodes, never as markup.

const STATES = ["up to date", "provisional", "outstanding", "stale", "failed", "missing", "empty"];
const SPANS = { "30 days": 30, "90 days": 90, "1 year": 365, All: Infinity };
const DAY = 86_400_000;

/** `tag` may have classes, as in "p.note". Children that are false or null are left out. */
export function element(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const made = document.createElement(name);
  made.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(made, children.shift());
  made.append(...children.flat().filter((each) => each || each === 0));
  return made;
}

export const button = (text, onclick) => element("button", { type: "button", onclick }, text);
const plainRun = (id) => element("code", id);
const mark = (state) => element(`i.${state.replaceAll(" ", "-")}`);

export function verdict(pipeline) {
  const advice = pipeline.advice.flatMap((each) => [
    element("p", each.text),
    ...each.commands.map((command) => element("pre", command)),
  ]);
  return element(`div.verdict.advice.${pipeline.health}`, element("p", element("b", pipeline.verdict)), advice);
}

/** `onSelect` hears of the first and the last day of a drag. `showRun` makes a run's link. */
export function grid({ first_day, days, texts, sources, models }, { onSelect, showRun = plainRun } = {}) {
  const dayAt = (index) => new Date(Date.parse(first_day) + index * DAY).toISOString().slice(0, 10);
  const rows = [...sources, ...models].map(({ name, stretches }, number) => ({
    label: number < sources.length ? `Source: ${name}` : name,
    cells: stretches.flatMap(([length, ...fields]) => Array(length).fill(fields.map((each) => texts[each]))),
  }));
  const body = element("div.rows", { tabIndex: 0, ariaLabel: "Models by date. Arrow keys move between cells." });
  const detail = element("p.detail", { role: "status" }, "Point at a cell to see why it is so.");
  const [cursor, band] = [element("u.cursor"), element("u.band")];
  const spans = Object.entries(SPANS).filter(([, most]) => most < days || most === Infinity);
  const choices = spans.map(([name, most]) => button(name, () => show(most)));
  let from, at = { row: 0, day: days - 1 }, anchor = null, isPinned = false;

  function place(part, first, length) {
    part.style.left = `${(100 * (first - from)) / (days - from)}%`;
    part.style.width = `${(100 * length) / (days - from)}%`;
    return part;
  }

  function strip({ cells }) {
    const parts = [];
    for (let first = from, day = from + 1; day <= days; day++) {
      if (cells[day]?.[0] === cells[first][0]) continue;
      parts.push(place(mark(cells[first][0]), first, day - first));
      first = day;
    }
    return element("div.strip", parts);
  }

  function axis() {
    const step = Math.ceil((days - from) / 4);
    const ticks = Array.from({ length: Math.ceil((days - from) / step) }, (_, n) => from + n * step);
    return element("div.axis", ticks.map((day) => place(element("span", dayAt(day)), day, Math.min(step, days - day))), band);
  }

  function show(most) {
    from = Math.max(days - most, 0);
    band.hidden = true;
    choices.forEach((each, n) => (each.ariaPressed = spans[n][1] === most));
    body.style.setProperty("--day", days - from > 120 ? "100%" : `${100 / (days - from)}%`);
    body.replaceChildren(element("span"), axis(), ...rows.flatMap((row) => [element("span", { title: row.label }, row.label), strip(row)]));
  }

  function point(row, day) {
    at = { row: Math.min(Math.max(row, 0), rows.length - 1), day: Math.min(Math.max(day, from), days - 1) };
    const [state, why, run] = rows[at.row].cells[at.day];
    body.querySelectorAll(".strip")[at.row].append(place(cursor, at.day, 1));
    const by = run ? [state === "failed" ? " Failed in " : " Written by ", showRun(run)] : [];
    detail.replaceChildren(element("b", `${rows[at.row].label}, ${dayAt(at.day)}: ${state}. `), why, ...by);
  }

  function follow(event) {
    const strips = [...body.querySelectorAll(".strip")];
    const { left, width } = strips[0].getBoundingClientRect();
    const row = strips.findLastIndex((each) => each.getBoundingClientRect().top <= event.clientY);
    point(row, from + Math.floor(((event.clientX - left) / width) * (days - from)));
  }

  function select() {
    const [first, last] = [Math.min(anchor, at.day), Math.max(anchor, at.day)];
    place(band, first, last - first + 1).hidden = !onSelect;
    onSelect?.(dayAt(first), dayAt(last));
  }

  // A click pins the cell, so that its link can be reached.
  body.onpointerdown = (event) => {
    if (!event.target.closest(".strip")) return;
    follow(event);
    [anchor, isPinned] = [at.day, true];
    select();
  };
  body.onpointermove = (event) => {
    if (!event.buttons) anchor = null;
    if (anchor !== null || !isPinned) follow(event);
    if (anchor !== null) select();
  };
  body.onkeydown = (event) => {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (step) event.preventDefault(), point(at.row + step[0], at.day + step[1]);
  };
  show(Infinity);
  const legend = element("ul.legend", STATES.map((state) => element("li", mark(state), state)));
  return element("div.grid", element("div.tools", legend, choices[1] && element("div", choices)), detail, body);
}

/** `showRunbook` makes the entry of that heading. */
export function incidents(found, showRunbook) {
  if (!found.length) return element("p.note", "Nothing is open.");
  return element("div.incidents", found.map((each) =>
    element(`div.verdict.${each.level === "page" ? "red" : "amber"}`,
      element("p", element("b", `${each.level === "page" ? "Page" : "Warning"}: ${each.summary}`)),
      each.explanation.map((text) => element("pre", text)),
      showRunbook?.(each.runbook))));
}

export function history(runs, { showRun = plainRun, onUndo } = {}) {
  if (!runs.length) return element("p.note", "Nothing has run yet.");
  const heading = ["Started (UTC)", "Run", "Days", "Outcome", "Cost", "By whom, and why"];
  const rows = runs.flatMap((run) => [
    element(`tr.${run.outcome}`,
      [run.started, run.kind, run.dates, run.outcome, run.cost].map((text) => element("td", text)),
      element("td", showRun(run.id), element("br"), run.reason ? `${run.actor}: ${run.reason}` : run.actor),
      onUndo && element("td", run.can_be_undone && button("Undo…", () => onUndo(run)))),
    run.error && element("tr", element("td", { colSpan: 7 }, element("pre", run.error))),
  ]);
  return element("table.runs", element("tbody", element("tr", heading.map((text) => element("th", text))), rows));
}
