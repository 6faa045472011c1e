"""`latehits docs`: dbt's documentation and lineage site, as one static page."""

import shutil
import tempfile
from pathlib import Path

from latehits.cli.console import say, working
from latehits.cli.dbt_command import invoke
from latehits.cli.files import writing
from latehits.cli.options import Target
from latehits.facts import Load


def write_docs(target: Target, output: Path) -> None:
    pipeline = target.compiled_pipeline()
    # Compiled SQL would name the shards of one range, and say less than the source does.
    arguments = ["docs", "generate", "--static", "--no-compile", "--quiet"]
    if not pipeline.ledger.read(Load):
        arguments.append("--empty-catalog")
    with tempfile.TemporaryDirectory() as scratch:
        with working("Writing the documentation"):
            # With --no-compile, dbt does not write the manifest that the page embeds.
            invoke(pipeline, ["parse", "--quiet"], Path(scratch), {})
            invoke(pipeline, arguments, Path(scratch), {})
        with writing(output / "index.html") as page:
            shutil.copyfile(Path(scratch, "static_index.html"), page)
    say(f"Wrote the documentation. Open {page.resolve().as_uri()}", "green")
