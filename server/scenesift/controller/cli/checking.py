"""The prepare and doctor commands."""

import json
from dataclasses import asdict
from pathlib import Path

from PIL import Image

from scenesift.controller.checks import Doctor
from scenesift.controller.cli import running
from scenesift.controller.cli.backing_up import byte_progress
from scenesift.controller.cli.connecting import require_local
from scenesift.controller.cli.terminal import notes, results
from scenesift.controller.encoder import load_encoder
from scenesift.errors import UnavailableError
from scenesift.model.features import weights
from scenesift.settings import Settings

_FAULTS_SHOWN = 20


def prepare(settings: Settings, *, source: Path | None, target: Path | None) -> None:
    if source:
        notes.print(f"Copying the encoder from {source}")
        weights.copy_model(weights.find_model(source), settings.model_folder)
    if target:
        files = weights.fetch_model(settings.model_folder, notes.print)
        notes.print(f"Copying the encoder to {target}")
        weights.copy_model(files, target)
        results.print("On the other machine, run `scenesift prepare --from` with that folder.")
        return
    library = running.prepare(settings)
    # Each of these is worked out once and cached, which the first search would wait for.
    notes.print("Trying the encoder on this processor, and loading the place names.")
    encoder = load_encoder(settings)
    encoder.encode_pictures([Image.new("RGB", (64, 64))])
    encoder.encode_texts(["photo"])
    library.places.nearest(0, 0)
    results.print("Ready to work with no internet.")


def doctor(settings: Settings, *, is_quick: bool, removes_orphans: bool, as_json: bool) -> None:
    require_local(settings, "doctor")
    with byte_progress("Checking", None) as advance:
        findings = list(Doctor(settings, is_quick, removes_orphans, advance).examine())
    failed = [finding.check for finding in findings if not finding.ok]
    if as_json:
        print(json.dumps({"ok": not failed, "checks": [asdict(each) for each in findings]}))
    else:
        for each in findings:
            lines = list(each.faults[:_FAULTS_SHOWN])
            if more := len(each.faults) - len(lines):
                lines.append(f"And {more:,} more, which --json lists.")
            results.out(f"{'ok' if each.ok else 'FAULT':5} {each.check:8} {each.detail}")
            for line in filter(None, [*lines, each.advice]):
                results.out(f"{'':14} {line}")
    if failed:
        raise UnavailableError(f"These checks found faults: {', '.join(failed)}.")
