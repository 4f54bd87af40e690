"""`chickensim rules`."""

import click

from chickensim.cli.options import json_option, players_option, set_option


@click.command("rules")
@click.argument("name", required=False)
@players_option
@set_option
@json_option
def command(name: str | None, players: int | None, settings: tuple[str, ...], as_json: bool) -> None:
    """List the presets, or explain each option of one.

    NAME is a preset or a rules file. With --set or --players and no NAME, the default preset is explained.
    """
    import json

    from chickensim.rules import explanation, load_rules, parse_settings
    from chickensim.rules.loading import DEFAULT_PRESET

    if name is None and not settings and players is None:
        presets = {"format": 1, "presets": explanation.describe_presets()}
        click.echo(json.dumps(presets) if as_json else explanation.list_presets())
        return
    name = DEFAULT_PRESET if name is None else name
    rules = load_rules(name, players, parse_settings(settings))
    if as_json:
        click.echo(json.dumps({"format": 1, "rules": rules.options(), "players": rules.players}))
    else:
        click.echo(explanation.explain(rules, " ".join([name, *(f"--set {setting}" for setting in settings)])))
