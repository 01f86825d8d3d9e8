"""The `vadviz` command. Each subcommand imports what it needs when it runs, so `--help` is instant."""

import argparse
import io
import logging
import re
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import NoReturn

from vadviz import __version__
from vadviz.serving.settings import MOST_VISITORS, Settings

SETTINGS = {
    "epochs": (int, "passes over the data"),
    "batch_size": (int, "items in one update"),
    "latent_size": (int, "dimensions of the latent"),
    "width": (int, "units in each hidden layer"),
    "depth": (int, "hidden layers"),
    "learning_rate": (float, "of the networks"),
    "posterior_rate": (float, "learning rate of a VAD's posteriors"),
    "noise": (float, "standard deviation of the likelihood"),
    "kl_weight": (float, "1 is the full bound, 0 the paper's setting"),
    "log_variance": (float, "fix every posterior's variance, as the paper does"),
    "puzzles": (int, "the most masked items that vae-robust and vad-plus learn from; 0 leaves both out"),
    "corrector_width": (int, "of the network in vae-robust and vad-plus"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see `{self.prog} --help`)\n")


def _serve(args: argparse.Namespace) -> None:
    if args.no_token:
        if args.token:
            raise ValueError("--token and --no-token contradict each other. Give one.")
        args.token = ""
    given = {field.name: getattr(args, field.name) for field in fields(Settings)}
    settings = Settings(**{name: value for name, value in given.items() if value is not None})
    from vadviz.serving.server import serve

    serve(settings, browser=not args.no_browser)


def _lab(args: argparse.Namespace) -> None:
    from vadviz.serving.lab import lab

    lab(args.folder, args.port, not args.no_browser)


def _export(args: argparse.Namespace) -> None:
    from vadviz.page import export

    with _showing_logs():
        page = export(**vars(args))
    print(f"Wrote {args.out}, {page.stat().st_size / 1e6:.1f} MB. Open it in a browser: it needs no server.")


def _site(args: argparse.Namespace) -> None:
    from vadviz.page import export_site

    with _showing_logs():
        index = export_site(args.folder, args.bundles or None, tour=args.tour, with_items=args.with_items)
    print(f"Wrote the site. Open {index} in a browser, or copy the folder to any static host.")


@contextmanager
def _showing_logs() -> Iterator[None]:
    handler, logger = logging.StreamHandler(), logging.getLogger("vadviz")
    handler.setFormatter(logging.Formatter("vadviz: %(message)s"))
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


def _impute(args: argparse.Namespace) -> None:
    from vadviz.impute.command import impute
    from vadviz.impute.source import Request

    impute(Request(**vars(args)))


def _path(text: str) -> Path:
    if not text:  # which Path would take for the current folder
        raise argparse.ArgumentTypeError("it is empty")
    return Path(text).expanduser()


def _size(text: str) -> tuple[int, int]:
    if not (sides := re.fullmatch(r"(\d+)(?:[xX×](\d+))?", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is neither a side such as 64 nor HEIGHTxWIDTH")
    return int(sides[1]), int(sides[2] or sides[1])


def _lines(text: str) -> list[range]:
    spans = []
    for part in text.split(","):
        if not (ends := re.fullmatch(r"\s*([1-9]\d*)(-(\d*))?\s*", part)):
            raise argparse.ArgumentTypeError(f"{part!r} is not a line or a range, such as 5, 2-30 or 2-")
        first, last = int(ends[1]), int(ends[3] or sys.maxsize) if ends[2] else int(ends[1])
        if last < first:
            raise argparse.ArgumentTypeError(f"{part!r} ends before it begins")
        spans.append(range(first, last + 1))
    return spans


def _token(text: str) -> str:
    if not text:  # as from a shell variable that is not set
        raise argparse.ArgumentTypeError("it is empty. To let anyone in, say --no-token")
    return text


def _train(args: argparse.Namespace) -> None:
    from vadviz.training.build import train

    bundle = train(**{name: value for name, value in vars(args).items() if value is not None})
    print(f"Saved {', '.join(bundle.methods)} to {args.out}. Score them with `vadviz evaluate`.")


def _evaluate(args: argparse.Namespace) -> None:
    from vadviz.bundle import load, locate
    from vadviz.bundle.card import score_tables
    from vadviz.checks import check_count
    from vadviz.datasets.read import read_data_for
    from vadviz.scoring.evaluation import score
    from vadviz.writing import check_writable

    bundle = load(args.bundle, device=args.device)
    if args.write:
        check_writable(locate(args.bundle))
    data = args.data or bundle.about.get("data")
    if not data:
        raise ValueError(f"{args.bundle} was trained on your own data. Name its test items with --data.")
    everything = read_data_for(bundle.kind, data, folder=args.folder).items
    items = everything if args.items is None else everything[: check_count("--items", args.items, 1)]
    share = "all" if len(items) == len(everything) else "the first"
    command = "vadviz evaluate FOLDER --write"
    command += f" --data {Path(data).name}" if args.data else ""
    command += f" --items {args.items}" if args.items else ""
    scores = bundle.about["scores"] = score(bundle, items, f"{share} {len(items):,} test items", command)
    print(score_tables(bundle, scores))
    if args.write:
        bundle.save(locate(args.bundle), overwrite=True, with_items=True)


def _reproduce(args: argparse.Namespace) -> None:
    from vadviz.experiments.reproduction import reproduce

    done = reproduce(**vars(args))
    print(f"Wrote {len(done.rows)} rows and the figures to {args.out}. New runs: {done.performed}.")
    for name, cause in done.failures.items():
        print(f"{name} failed: {cause}", file=sys.stderr)
    if done.failures:
        raise ValueError(
            f"{len(done.failures)} runs failed, and the rest are saved. Run this again to retry them."
        )


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="vadviz", description="Paint a gap and watch a Variational Auto-Decoder fill it.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Callable[[argparse.Namespace], None], purpose: str, example: str) -> Callable:
        sub = commands.add_parser(
            name, help=purpose, description=purpose, epilog=f"example: vadviz {name} {example}"
        )
        sub.set_defaults(run=run)
        return sub.add_argument

    serve = command("serve", _serve, "open the explorer as a dashboard, for you or a class", "--host 0.0.0.0")
    serve(
        "bundles",
        nargs="*",
        metavar="BUNDLE",
        help="names, folders, or Python files that set `bundle`; default: the shipped ones",
    )
    serve("--tour", type=Path, metavar="FILE", help="your own guided tour")
    serve("--host", help=f"the address to listen on, 0.0.0.0 for a class; default: {Settings.host}")
    serve("--prefix", metavar="PATH", help="serve under this URL path, such as /class/")
    serve(
        "--token",
        type=_token,
        help="what visitors need; default: a new one, or none on loopback with only shipped data",
    )
    serve("--no-token", action="store_true", help="let in anyone who can connect")
    serve(
        "--frame-origin",
        action="append",
        dest="frame_origins",
        metavar="SITE",
        help="let this site, such as https://course.example, show the dashboard in a frame; repeat for more",
    )
    serve(
        "--visitors",
        type=int,
        metavar="N",
        help=f"the most at once, up to {MOST_VISITORS}; default: {Settings.visitors}",
    )
    serve(
        "--pool",
        type=int,
        metavar="N",
        help=f"kernels kept warm for the next visitors; default: {Settings.pool}",
    )
    serve(
        "--linger",
        type=int,
        metavar="SECONDS",
        help=f"how long a lost visitor's place is kept; default: {Settings.linger}",
    )
    lab = command("lab", _lab, "open JupyterLab on your own copy of the notebooks", "my-notebooks")
    lab("folder", nargs="?", type=Path, default=Path("vadviz-notebooks"), help="default: %(default)s")
    for add in (serve, lab):
        add("--port", type=int, help="default: the first free one from 8866")
        add("--no-browser", action="store_true", help="only print the address")

    export = command("export", _export, "write a page that runs with no server", "fashion-mnist -o page.html")
    export("bundle", metavar="NAME", help="a shipped bundle's name, or a bundle's folder")
    export("-o", "--out", type=Path, required=True, help="the HTML file to write")
    export("--methods", nargs="+", metavar="NAME", help="what the page carries; default: all that it can run")
    export("--scene", type=_path, metavar="FILE", help="a saved scene to open on")
    export("--embed", action="store_true", help="open in a compact view, for slides and course sites")
    export("--overwrite", action="store_true", help="replace a file that is already there")
    site = command("site", _site, "write a static site with every data set and the lessons", "my-site")
    site(
        "folder", type=_path, metavar="FOLDER", help="where to write it; your own files there are left alone"
    )
    site("bundles", nargs="*", metavar="BUNDLE", help="names or folders; default: the shipped ones")
    for add in (export, site):
        add("--tour", type=_path, metavar="FILE", help="your own guided tour; default: the shipped one")
        add("--no-tour", dest="tour", action="store_const", const=False, help="carry no tour")
        add(
            "--with-items",
            action="store_true",
            help="publish your own sample items and folder names; default: draws from the model",
        )

    impute = command("impute", _impute, "fill the gaps in your own files", "survey.csv -o filled.csv")
    impute(
        "input",
        type=_path,
        metavar="IN",
        help="a CSV or TSV, an .npy or .npz, a landmark file, a picture, or a folder of landmarks or "
        "pictures",
    )
    impute("-o", "--out", type=_path, required=True, help="the file or folder to write, in the same format")
    impute("--overwrite", action="store_true", help="replace what is there, even the input")
    impute(
        "--bundle", metavar="NAME", help="a shipped bundle's name, or a bundle's folder; default: train on IN"
    )
    impute(
        "--mask",
        type=_path,
        help="a picture that marks the gap, a folder of them, or an .npy; default: NAME_mask.png",
    )
    impute(
        "--mask-gap",
        choices=["white", "black", "clear", "opaque", "colour"],
        help="which part of a mask picture is the gap; default: what the mask shows, which is printed",
    )
    impute(
        "--missing",
        action="append",
        default=[],
        metavar="VALUE",
        help="another spelling of a gap, such as -999; may be repeated",
    )
    impute(
        "--decimal",
        choices=[".", ","],
        metavar="MARK",
        help=". or , where a CSV does not show which is its decimal mark",
    )
    impute(
        "--data-lines",
        type=_lines,
        default=(),
        metavar="LINES",
        help="a table's lines of data, such as 2-30,32-; default: all but header, remarks and totals",
    )
    impute(
        "--kind",
        choices=["table", "landmarks", "images"],
        help="what a CSV or an array holds; default: what it looks like, which is printed",
    )
    impute("--no-levels", action="store_true", help="let a column of a few repeated values get any number")
    impute("--method", help="vad-plus (default), or another of the bundle's, such as gaussian")
    impute("--save-bundle", type=_path, metavar="FOLDER", help="keep the trained bundle")
    impute("--preset", choices=["full", "quick", "tiny"], help="how long to train; default: full")
    impute("--seed", type=int, default=0, help="default: 0")

    train = command("train", _train, "train a bundle; run it again to resume", "fashion-mnist -o my-bundle")
    train(
        "data",
        help="fashion-mnist, menpo, menpo-68, faces-68, or your own: a folder or file of images or "
        "landmarks, or an .npy or .npz with NaN in its gaps",
    )
    train("-o", "--out", required=True, help="the folder to write the bundle to")
    train("--overwrite", action="store_true", help="replace a bundle that is already there")
    train("--preset", help="full (default), quick (about two minutes) or tiny (seconds)")
    train("--methods", nargs="+", metavar="NAME", help="train only these, such as vad vae; default: all")
    train("--size", type=_size, help="crop and resize images to this side, or to HEIGHTxWIDTH")
    train(
        "--kind",
        choices=["table", "landmarks", "images"],
        help="what the data holds, if it could be read in two ways",
    )
    train("--missing-rate", type=float, help="hide this share of each item from every method")
    train("--mask", help="how to hide it: random (default), or a mask such as block, half or brightest")
    train("--seed", type=int, help="default: 0")
    for name, (convert, meaning) in SETTINGS.items():
        train(f"--{name.replace('_', '-')}", type=convert, help=meaning)

    evaluate = command("evaluate", _evaluate, "score a bundle on test data", "fashion-mnist --items 200")
    evaluate("bundle", help="a shipped bundle's name, or a bundle's folder")
    evaluate(
        "--data",
        help="a data set, or a file or folder as for train, whose test split is read; default: its test set",
    )
    evaluate(
        "--write", action="store_true", help="put the scores in the bundle's model card, beside your notes"
    )

    reproduce = command(
        "reproduce", _reproduce, "run the paper's experiments; run it again to resume", "--quick -o results"
    )
    reproduce("-o", "--out", required=True, help="the folder for results.csv, the figures and each run")
    reproduce("--quick", action="store_true", help="small synthetic data, in a few minutes")
    reproduce(
        "--datasets", nargs="+", help="synthetic, menpo, fashion-mnist, mosei; default: all that are found"
    )
    reproduce("--search", help="quick (2 settings), short (8, the default) or paper (the whole grid)")
    reproduce("--jobs", type=int, default=1, help="local processes; default: 1")
    reproduce("--dask", metavar="ADDRESS", help="run on the cluster of this Dask scheduler")

    for add in (impute, train):
        add("--with-items", action="store_true", help="keep a table's rows in the saved bundle")
    for add in (train, evaluate):
        add("--items", type=int, help="use only this many items")
    for add in (train, evaluate, reproduce):
        add(
            "--folder",
            help="where the data set is, such as the official Menpo download; default: $VADVIZ_DATA",
        )
    for add in (impute, train, evaluate, reproduce):
        add("--device", default="auto", help="auto (default), cpu or cuda")
    return parser


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"vadviz: {message}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    run = vars(args).pop("run")  # which leaves only the subcommand's own arguments
    if isinstance(sys.stdout, io.TextIOWrapper):  # a user's names may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            run(args)
    except (ValueError, OSError, FloatingPointError) as error:
        for note in getattr(error, "__notes__", ()):  # the traceback of a user's own file
            print(note, file=sys.stderr)
        print(f"vadviz: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("vadviz: interrupted.", file=sys.stderr)
        return 130
    return 0
