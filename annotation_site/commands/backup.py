from pathlib import Path

import click


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Copy database, media and secret into FILE, a new zip. Raters can go on working."""
    from annotation_site.setup import open_site

    open_site()
    from annotation_site.backups.writing import write_backup

    click.echo(f"Wrote {file}: {write_backup(file)}. It holds every answer and link; keep it safe.", err=True)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Bring a backup into an empty site, on either database."""
    from annotation_site.setup import load_django

    load_django()
    from annotation_site.backups.reading import restore_backup

    click.echo(f"Restored {restore_backup(file)}. Start the site with `raterlab serve`.", err=True)
