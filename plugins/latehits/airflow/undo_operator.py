"""The task of the undo DAG."""

from airflow.sdk import Context

from latehits.airflow.base import FlowOperator, refusing
from latehits.airflow.compat import AirflowSkipException
from latehits.run.undo import Undo


class UndoOperator(FlowOperator):
    def execute(self, context: Context) -> None:
        flow, params = self.flow(context), context["params"]
        with flow.turn(), refusing():
            undo = Undo.of(flow, (params["run"] or "").strip() or None)
            self.log.info("%s", "\n".join(undo.describe()))
            if not params["confirm"]:
                raise AirflowSkipException("Nothing was undone. Tick Confirm to do it.")
            undo.carry_out()
        self.log.info("The run %s is undone.", undo.record.run_id)
