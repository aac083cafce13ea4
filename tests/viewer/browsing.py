"""Driving the pages in real Chromium."""

import os
import shutil
from pathlib import Path

from playwright.sync_api import expect

AXE = Path(__file__).parents[2] / ".axe" / "node_modules" / "axe-core" / "axe.min.js"
CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
# The first game after an install waits for the compiler.
PATIENCE_MS = 120_000


def visit(page, client, path):
    page.goto(f"{client.address}#/{path}")
    expect(page.locator("h1")).to_be_visible()
    expect(page.locator(".waiting")).to_have_count(0)


def check_access(page):
    """On a laptop in the light and on a phone in the dark."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text(encoding="utf-8"))
    for size, scheme in ((PHONE, "dark"), (LAPTOP, "light")):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        found = page.evaluate(
            "axe.run({resultTypes: ['violations'], rules: {'target-size': {enabled: true}}})"
            ".then((r) => r.violations.map((v) => [v.id, v.nodes.map((n) => n.html)]))"
        )
        assert found == []
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]


def at(page, step):
    expect(page.locator(".picture")).to_have_attribute("data-step", str(step))


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)
