"""Chromium shows the report of the main job."""

import html
import json
import os
import re
import subprocess

from command import ROOT, InFolder

# The report has no scripts, so a page around it measures what the browser laid out.
FRAME = """<!DOCTYPE html>
<iframe src="flow/report.html" width="1200" height="900"></iframe><pre></pre>
<script>
onload = async () => {
  const page = frames[0].document;
  const decode = (element) => new Promise((resolve) => {
    const image = new Image();
    image.onload = image.onerror = () => resolve(image.naturalWidth);
    image.src = element.href.baseVal;
  });
  const figures = [...page.querySelectorAll("figure > svg")].map((svg) => ({
    width: svg.getBoundingClientRect().width,
    drawn: Math.min(svg.getBBox().width, svg.getBBox().height),
    labels: svg.querySelectorAll("text").length,
  }));
  const rasters = await Promise.all([...page.querySelectorAll("svg image")].map(decode));
  document.querySelector("pre").textContent = JSON.stringify({ text: page.body.innerText, figures, rasters });
};
</script>
"""

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--allow-file-access-from-files",
    "--virtual-time-budget=10000",
    # Chromium will not start as root with its sandbox.
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]


class Browser(InFolder):
    def test_the_report_shows_its_verdict_and_figures(self):
        self.solve("dual-porosity-observed", "flow", "--observations", ROOT / "examples/readings.csv")
        frame = self.folder / "frame.html"
        frame.write_text(FRAME)
        command = ["chromium", *FLAGS, f"--user-data-dir={self.folder / 'profile'}", "--dump-dom", frame.as_uri()]
        document = subprocess.run(command, capture_output=True, text=True, check=True, timeout=180).stdout
        page = json.loads(html.unescape(re.search("<pre>(.*?)</pre>", document, re.DOTALL)[1]))

        report = json.loads((self.folder / "flow/report.json").read_text())
        self.assertIn("converged", page["text"][:500].lower())
        self.assertIn(report["verdict"].lower(), page["text"][:1000].lower())
        self.assertEqual(len(page["figures"]), len(list(self.folder.glob("flow/figures/*.svg"))))
        self.assertGreaterEqual(len(page["figures"]), 5)
        for figure in page["figures"]:
            self.assertGreater(min(figure["width"], figure["drawn"]), 100, figure)
            self.assertGreater(figure["labels"], 3, figure)
        self.assertGreater(min(page["rasters"]), 0)
