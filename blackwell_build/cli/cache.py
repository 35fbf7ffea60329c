import click

from blackwell_build import folders
from blackwell_build.build import cache_upkeep
from blackwell_build.cli.outcome import finish
from blackwell_build.report.summary import Summary


@click.command("cache", short_help="Show or clear the cache.")
@click.option(
    "--clear", is_flag=True, help="Empty it. Folders set up with wheels then need `configure` again."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(clear: bool, as_json: bool) -> None:
    """Show or clear the built kernels and the folders of links to toolkits.
    BLACKWELL_BUILD_CACHE moves the cache.

    \b
    Examples:
      blackwell-build cache
      blackwell-build cache --clear
    """
    if clear:
        cache_upkeep.clear()
    root, usage = folders.cache_root(), cache_upkeep.usage()
    facts = [
        (name.capitalize(), f"{each.entries}  ({each.size / 1e6:.1f} MB)") for name, each in usage.items()
    ]
    keys = {
        "path": str(root),
        **{name: {"entries": each.entries, "bytes": each.size} for name, each in usage.items()},
    }
    finish(
        [], as_json, keys, Summary("CLEARED" if clear else "CACHE", True, "", [("Folder", str(root)), *facts])
    )
