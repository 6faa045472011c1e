// Airflow's REST API, as the signed-in user. Airflow alone decides what they may see and start.

const BASE = new URL("..", location.href);
const RECENT_RUNS = 15;
const REFUSALS = {
  401: "Sign in to Airflow to see this page.",
  403: "Airflow does not let you do that. Nothing was started.",
};

async function call(path, body) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(new URL(`api/v2/${path}`, BASE), post);
  if (response.ok) return response.json();
  const said = REFUSALS[response.status] ?? `Airflow answered ${response.status}: ${await response.text()}`;
  throw new Error(said);
}

const pathOf = (run) => `dags/${encodeURIComponent(run.dag_id)}/dagRuns/${encodeURIComponent(run.dag_run_id)}`;
export const hasEnded = (run) => ["success", "failed"].includes(run.state);
export const trigger = (dag, conf) => call(`dags/${encodeURIComponent(dag)}/dagRuns`, { logical_date: null, conf });
export const urlOf = (dag, run) => new URL(`dags/${encodeURIComponent(dag)}/runs/${encodeURIComponent(run)}`, BASE);

/** Each with its DAGs by kind. One is shown only to whoever may read both of its main DAGs. */
export async function pipelines() {
  const found = new Map();
  for (const dag of await all("dags?tags=latehits", "dags")) {
    const [, name, kind] = dag.dag_id.match(/^(.*)_(daily|intraday|reprocess|undo)$/) ?? [];
    found.set(name, { ...found.get(name), [kind]: dag });
  }
  return [...found].filter(([, dags]) => dags.daily && dags.reprocess).map(([name, dags]) => ({ name, dags }));
}

export async function runsOf(dag) {
  return (await call(`dags/${encodeURIComponent(dag.dag_id)}/dagRuns?order_by=-run_after&limit=${RECENT_RUNS}`)).dag_runs;
}

export async function batchesOf(run) {
  const tasks = await all(`${pathOf(run)}/taskInstances?task_id=build_batch`, "task_instances");
  const planned = tasks.some((each) => each.map_index >= 0) ? await left(run, "return_value") : [];
  return (planned ?? []).map((dates, index) => ({ dates, task: tasks.find((each) => each.map_index === index) }));
}

/** The state that was left last, by any of a pipeline's runs. */
export async function stateOf(dags) {
  const runs = (await Promise.all(Object.values(dags).map(runsOf))).flat();
  const time = (run) => Date.parse(run.end_date ?? new Date());
  for (const run of runs.sort((a, b) => time(b) - time(a))) {
    const packed = await left(run, "latehits_state");
    if (!packed) continue;
    const bytes = new Blob([Uint8Array.from(atob(packed), (each) => each.charCodeAt(0))]);
    return new Response(bytes.stream().pipeThrough(new DecompressionStream("deflate"))).json();
  }
}

/** Once the run has ended: whether it succeeded, and what it had to say. */
export async function outcomeOf(run) {
  while (!hasEnded(run)) {
    await new Promise((wake) => setTimeout(wake, 1500));
    run = await call(pathOf(run));
  }
  return { isDone: run.state === "success", text: await resultOf(run) };
}

export const resultOf = async (run) => (await left(run, "latehits_result"))?.text;

async function left(run, key) {
  const [entry] = (await call(`${pathOf(run)}/taskInstances/~/xcomEntries?xcom_key=${key}`)).xcom_entries;
  const path = entry && `${pathOf(run)}/taskInstances/${entry.task_id}/xcomEntries/${key}?map_index=${entry.map_index}`;
  return path && (await call(`${path}&deserialize=true`)).value;
}

async function all(path, name, known = []) {
  const page = await call(`${path}&limit=100&offset=${known.length}`);
  const found = [...known, ...page[name]];
  return page[name].length && found.length < page.total_entries ? all(path, name, found) : found;
}
