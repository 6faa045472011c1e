// The page. Nothing in its address, and no message, starts work: only a click does.

import * as airflow from "./api.js";
import { button, element, grid, history, incidents, verdict } from "./operations.js";

const [main, nav, trouble] = ["main", "nav", "#trouble"].map((each) => document.querySelector(each));
const FOLLOW_EVERY_MS = 3000;
let showing;

function tell(error) {
  trouble.textContent = error?.message ?? "";
  trouble.hidden = !error;
  if (error) trouble.scrollIntoView({ block: "nearest" });
}
addEventListener("unhandledrejection", (event) => tell(event.reason));

function runLink(id) {
  const [, dag, run] = id.match(/^([^/]+)\/(.+)$/) ?? [];
  if (!dag) return element("code", id);
  const href = airflow.urlOf(dag, run);
  // Airflow's frame may not navigate its parent, but the parent's router follows its history.
  const onclick = (event) => {
    if (parent === window || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    parent.history.pushState(null, "", href);
    parent.dispatchEvent(new PopStateEvent("popstate"));
  };
  return element("a", { href, onclick }, id);
}
const linkTo = (run) => runLink(`${run.dag_id}/${run.dag_run_id}`);

function runbookEntry(heading) {
  const entry = element("div");
  const ontoggle = async () => {
    const entries = Object.entries(await (await fetch("runbook.json")).json());
    // The only markup on the page, and it comes from the manual.
    entry.innerHTML = entries.find(([name]) => name.startsWith(heading))[1];
  };
  return element("details.runbook", { ontoggle }, element("summary", "Runbook"), entry);
}

function age(moment) {
  const minutes = Math.round((Date.now() - Date.parse(moment)) / 60_000);
  const [count, unit] = minutes < 120 ? [minutes, "minute"] : minutes < 2880 ? [minutes / 60, "hour"] : [minutes / 1440, "day"];
  return minutes < 1 ? "a moment ago" : new Intl.RelativeTimeFormat("en").format(-Math.round(count), unit);
}

class Room {
  constructor({ name, dags }) {
    Object.assign(this, { name, dags });
    this.tab = button(name, () => this.show());
    for (const part of ["summary", "cells", "open", "past", "following"]) this[part] = element(`div.${part}`);
    [this.answer, this.undoing, this.refreshing] = [0, 1, 2].map(() => element("div.answer", { role: "status" }));
    this.form = document.querySelector("#reprocess").content.firstElementChild.cloneNode(true);
    this.form.onsubmit = (event) => (event.preventDefault(), this.submit(event.submitter.value));
    this.form.onchange = () => (this.form.querySelector("output").value = this.chosen().join(", ") || "all");
  }

  show() {
    showing = this;
    for (const each of nav.children) each.ariaPressed = each === this.tab;
    const heading = (text) => element("h3", text);
    main.replaceChildren(
      this.summary,
      this.refreshing,
      element("div.columns",
        element("div", heading("State"), this.cells),
        element("div", heading("Reprocess"), this.form, this.answer, this.following, heading("Incidents"), this.open)),
      heading("History"), this.undoing, this.past);
  }

  async load() {
    const state = await airflow.stateOf(this.dags);
    this.age = element("span", state ? "" : "No run has left its state yet. ");
    this.at = state?.at;
    const take = state?.remedy && button("Take what status suggests", () => this.fill(state.remedy));
    const line = element("p.note", this.age, button("Refresh", () => this.refresh()), " ", take);
    this.summary.replaceChildren(...(state ? [verdict(state)] : []), line);
    this.showAge();
    if (!state) return;
    this.tab.className = state.health;
    this.tab.textContent = `${this.name}: ${state.health}`;
    const onSelect = (first, last) => {
      this.form.start_date.value = first;
      this.form.end_date.value = last;
    };
    this.cells.replaceChildren(state.grid ? grid(state.grid, { onSelect, showRun: runLink }) : "No data yet.");
    this.open.replaceChildren(incidents(state.incidents, runbookEntry));
    const onUndo = this.dags.undo && ((run) => this.undo(run));
    this.past.replaceChildren(history(state.runs, { showRun: runLink, onUndo }));
    const chosen = this.chosen();
    const box = (value) => element("input", { type: "checkbox", name: "select", value, checked: chosen.includes(value) });
    const boxes = (state.grid?.models ?? []).map(({ name }) => element("label", box(name), name));
    this.form.querySelector(".models").replaceChildren(...boxes);
  }

  showAge() {
    if (this.at) this.age.textContent = `As a run left it ${age(this.at)}. `;
  }

  chosen() {
    return new FormData(this.form).getAll("select");
  }

  fill(conf) {
    this.form.reset();
    for (const [name, value] of Object.entries(conf)) this.form[name][value === true ? "checked" : "value"] = value;
    this.form.onchange();
  }

  /** Triggers a DAG whose run only answers, and shows the answer. */
  async ask(dag, conf, where) {
    tell(null);
    const run = await airflow.trigger(dag.dag_id, conf);
    const paused = dag.is_paused && " Its DAG is paused, so it waits.";
    where.replaceChildren(element("p.note", "Waiting for ", linkTo(run), ".", paused));
    where.scrollIntoView({ block: "nearest" });
    const outcome = await airflow.outcomeOf(run);
    const failed = !outcome.isDone && element("p.note", "It failed: ", linkTo(run));
    where.replaceChildren(element("div", element("pre", outcome.text), failed));
    return outcome.isDone;
  }

  /** A dry run lists the sources and reads the ledger, and so knows the state. */
  async refresh() {
    const day = new Date(Date.now() - 2 * 86_400_000).toISOString().slice(0, 10);
    const conf = { start_date: day, end_date: day, only_outstanding: true, dry_run: true };
    if (await this.ask(this.dags.reprocess, conf, this.refreshing)) this.refreshing.replaceChildren();
    await this.load();
  }

  async submit(action) {
    const { start_date, end_date, batch_days, only_outstanding, prune, reason } = this.form.elements;
    const conf = {
      start_date: start_date.value,
      end_date: end_date.value,
      batch_days: batch_days.valueAsNumber,
      select: this.chosen().join(",") || null,
      only_outstanding: only_outstanding.checked,
      prune: prune.checked,
      reason: reason.value.trim() || null,
    };
    if (action !== "start") return this.ask(this.dags.reprocess, { ...conf, [action]: true }, this.answer);
    if (!conf.reason) return reason.focus(), this.answer.replaceChildren("Give a reason. It is kept in the ledger.");
    reason.value = ""; // So that a second click does not pay again.
    await this.start(conf);
  }

  async start(conf) {
    tell(null);
    await airflow.trigger(this.dags.reprocess.dag_id, conf);
    this.answer.replaceChildren();
    await this.follow();
  }

  async undo({ id }) {
    if (!(await this.ask(this.dags.undo, { run: id }, this.undoing))) return;
    const confirmed = async () => {
      await this.ask(this.dags.undo, { run: id, confirm: true }, this.undoing);
      await this.load();
    };
    const once = button("Undo this run", () => ((once.disabled = true), confirmed()));
    this.undoing.append(once, button("Keep it", () => this.undoing.replaceChildren()));
  }

  /** The reprocesses that are running, and the latest. The state is read again as one ends. */
  async follow() {
    const runs = (await airflow.runsOf(this.dags.reprocess)).filter(({ conf }) => !conf.dry_run && !conf.preview);
    const shown = runs.filter((run, number) => !number || !airflow.hasEnded(run));
    const states = JSON.stringify(shown.map((run) => [run.dag_run_id, run.state]));
    if (states === this.followed && shown.every(airflow.hasEnded)) return;
    this.following.replaceChildren(...(await Promise.all(shown.map((run) => this.progress(run)))));
    const isNews = this.followed && states !== this.followed;
    this.followed = states;
    if (isNews) await this.load();
  }

  async progress(run) {
    const { start_date, end_date, reason } = run.conf;
    const batches = (await airflow.batchesOf(run)).map(({ dates, task }) => {
      const state = task?.rendered_map_index?.endsWith("(not started)") ? "not started" : task?.state;
      const words = { success: "built", failed: "failed", running: "building", up_for_retry: "to be retried", "not started": "not started" };
      return element(state === "failed" ? "li.failed" : "li", `${dates}: ${words[state] ?? "waiting"}`);
    });
    const hasFailed = run.state === "failed";
    const resume = button("Resume", () => ((resume.disabled = true), this.start({ ...run.conf, resume: true })));
    return element("div",
      element("p", element("b", `${start_date} to ${end_date}: ${run.state}`), reason && ` (${reason})`),
      element("p.note", linkTo(run)),
      element("ol", batches),
      hasFailed && (batches.length ? resume : element("pre", await airflow.resultOf(run))));
  }
}

try {
  const rooms = (await airflow.pipelines()).map((each) => new Room(each));
  nav.append(...rooms.map((each) => each.tab));
  main.textContent = "You may read the DAGs of no latehits pipeline.";
  rooms[0]?.show();
  await Promise.all(rooms.map((each) => each.load()));
  while (showing) {
    showing.showAge();
    if (!document.hidden) await showing.follow().catch(tell);
    await new Promise((wake) => setTimeout(wake, FOLLOW_EVERY_MS));
  }
} catch (error) {
  main.textContent = "";
  tell(error);
}
