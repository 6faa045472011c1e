"""The task of the undo DAG."""

from dataclasses import replace

from airflow.providers.common.compat.sdk import AirflowSkipException
from airflow.sdk import Context

from latehits.airflow.base import RunOperator
from latehits.airflow.notifier import on_call
from latehits.run.undo import Undo, undone_by


class UndoOperator(RunOperator):
    def execute(self, context: Context) -> None:
        run, params = self.run_in(context), context["params"]
        # A logical date may be anything. This is when someone asked.
        run.caller = replace(run.caller, as_of=context["dag_run"].run_after)
        run.on_call = on_call(self.pipeline, context)
        with run.turn(), self.refusing():
            if undone := undone_by(run):
                self.say(f"This task has undone the run {undone} already, and undoes no other.")
                run.close()
                return
            undo = Undo.of(run, (params["run"] or "").strip() or None)
            self.answer(*undo.describe())
            if not params["confirm"]:
                self.say("Nothing was undone. To undo it, trigger this DAG with Confirm ticked.")
                raise AirflowSkipException
            try:
                undo.carry_out()
            finally:
                self.leave_state(context, run)
        self.answer(f"The run {undo.record.run_id} is undone.")
