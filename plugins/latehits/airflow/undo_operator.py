"""The task of the undo DAG."""

from dataclasses import replace

from airflow.sdk import Context

from latehits.airflow.base import RunOperator
from latehits.airflow.compat import AirflowSkipException
from latehits.airflow.notifier import on_call
from latehits.run.undo import Undo


class UndoOperator(RunOperator):
    def execute(self, context: Context) -> None:
        run, params = self.run_in(context), context["params"]
        # A logical date may be anything. This is when someone asked.
        run.caller = replace(run.caller, as_of=context["dag_run"].run_after)
        with run.turn(), self.refusing():
            undo = Undo.of(run, (params["run"] or "").strip() or None)
            self.say(*undo.describe())
            if not params["confirm"]:
                self.say("Nothing was undone. To undo it, trigger this DAG with Confirm ticked.")
                raise AirflowSkipException
            run.on_call = on_call(self.pipeline, context)
            undo.carry_out()
        self.say(f"The run {undo.record.run_id} is undone.")
