"""axe-core, run on a part of a page."""

from pathlib import Path

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"


def faults(page, selector):
    """The serious and critical findings inside `selector`, each with the elements that it is about."""
    assert AXE.is_file(), "The accessibility tests need axe-core: run `npm ci`"
    if not page.evaluate("'axe' in globalThis"):
        # Hidden from it, a page's AMD loader cannot claim the script.
        page.evaluate(f"() => {{ const define = undefined; {AXE.read_text(encoding='utf-8')}\n}}")
    found = page.evaluate("selector => axe.run(selector, {resultTypes: ['violations']})", selector)
    return [
        f"{fault['id']}: {node['html'][:160]} {node['failureSummary']}"
        for fault in found["violations"]
        for node in fault["nodes"]
        if node["impact"] in ("serious", "critical")
    ]
