"""NumPy and meshio read the exports back, and find the closed form in them."""

import json
from xml.etree import ElementTree

import meshio
import numpy as np

from command import ROOT, InFolder


def pressure(x, y, t):
    """The solution of the case that `porepinn new` writes."""
    return np.exp(-5 / 4 * np.pi**2 * 0.3 * t) * np.sin(np.pi * x / 2) * np.cos(np.pi * y)


class Exports(InFolder):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.porepinn("new", "block.ron")
        cls.solve("block.ron", "block", "--no-report")
        cls.solve(ROOT / "examples/pentagon.ron", "pentagon", "--no-report")

    def export(self, run, file, *arguments):
        self.porepinn("predict", run, "--out", file, *arguments)
        return self.folder / file

    def test_csv_and_npz_hold_the_same_bits(self):
        table = np.genfromtxt(self.export("block", "p.csv", "--grid", "5x4x3"), delimiter=",", names=True)
        with np.load(self.export("block", "p.npz", "--grid", "5x4x3")) as arrays:
            self.assertEqual(list(arrays), ["x", "y", "t", "p"])
            for name, array in arrays.items():
                self.assertEqual(array.shape, (3, 4, 5))
                np.testing.assert_array_equal(array.ravel(), table[name])
        np.testing.assert_allclose(table["p"], pressure(table["x"], table["y"], table["t"]), atol=2e-3)

    def test_a_series_has_a_mesh_for_each_time(self):
        steps = ElementTree.parse(self.export("block", "p.pvd", "--grid", "5x4x3")).findall(".//DataSet")
        self.assertEqual([float(step.get("timestep")) for step in steps], [0, 0.25, 0.5])
        for step in steps:
            mesh = meshio.read(self.folder / step.get("file"))
            x, y, _ = mesh.points.T
            self.assertEqual(len(mesh.cells_dict["quad"]), 12)
            np.testing.assert_allclose(mesh.point_data["p"], pressure(x, y, float(step.get("timestep"))), atol=2e-3)

    def test_cells_cover_the_domain_and_leave_out_its_hole(self):
        mesh = meshio.read(self.export("pentagon", "u.vtu", "--grid", "30", "--quantities", "u,dx(u)"))
        corners = mesh.cells_dict["quad"]
        x, y, _ = mesh.points[corners].T
        self.assertGreater(np.hypot(x - 0.8, y - 0.9).min(), 0.3)
        np.testing.assert_allclose(
            mesh.point_data["u"][corners].T, np.sin(2 * x + y) * np.exp(-y / 2) + x * y, atol=2e-3
        )
        self.assertTrue(np.isfinite(mesh.point_data["dx(u)"][corners]).all())
        areas = (x * np.roll(y, -1, axis=0) - y * np.roll(x, -1, axis=0)).sum(axis=0) / 2
        self.assertGreater(areas.min(), 0)
        self.assertTrue(2 < areas.sum() < 2.56, areas.sum())

    def test_regions_meet_along_their_interface_with_vectors_and_units(self):
        shapes = {
            2: ("Polygon([(0, 0), (1, 0), (1, 0.8), (0, 0.3)])", "Polygon([(0, 0.3), (1, 0.8), (1, 1), (0, 1)])"),
            3: ("Box(x: (0, 1), y: (0, 1), z: (0, 0.55))", "Box(x: (0, 1), y: (0, 1), z: (0.55, 1))"),
        }
        for dimension, (below, above) in shapes.items():
            parts, position = ", ".join("uvw"[:dimension]), ", ".join("xyz"[:dimension])
            (self.folder / "two.ron").write_text(f"""(
                regions: {{"below": {below}, "above": {above}}},
                units: {{{", ".join(f'"{name}": "m"' for name in "xyz"[:dimension])}, "h": "cm", "shift": "m"}},
                fields: {{"below": ["h"], "above": ["shift({parts})"]}},
                equations: {{"below": ["h = x"], "above": ["shift = [{position}]"]}},
            )""")
            self.solve("two.ron", f"two{dimension}", "--no-report")
            file = self.export(f"two{dimension}", f"two{dimension}.vtu", "--grid", "8")
            mesh = meshio.read(file)
            for name, share in [("h", 0.55), ("u", 0.45)]:
                size = 0
                for block in mesh.cells:
                    corners = mesh.points[block.data[np.isfinite(mesh.point_data[name][block.data]).all(axis=1)]]
                    if block.type in ("quad", "hexahedron"):
                        size += len(corners) / 7**dimension
                    else:
                        sizes = np.linalg.det((corners[:, 1:] - corners[:, :1])[:, :, :dimension])
                        self.assertGreaterEqual(sizes.min(initial=0), -1e-12)
                        size += sizes.sum() / {2: 2, 3: 6}[dimension]
                self.assertAlmostEqual(size, share, delta=1e-5)
            known = np.isfinite(mesh.point_data["u"])
            np.testing.assert_allclose(mesh.point_data["shift"][known], mesh.points[known], atol=1e-2)
            label = ElementTree.parse(file).find(".//DataArray[@Name='h']/InformationKey[@name='UNITS_LABEL']")
            self.assertEqual(label.text, "cm")
        with np.load(self.export("two3", "two.npz", "--grid", "2")) as arrays:
            self.assertEqual(json.loads(arrays["units.json"])["h"], "cm")

    def test_scattered_points_become_vertices(self):
        (self.folder / "points.csv").write_text("x,y\n0.2,0.5\n1.5,1\n")
        mesh = meshio.read(self.export("pentagon", "points.vtu", "--points", "points.csv"))
        np.testing.assert_array_equal(mesh.points, [[0.2, 0.5, 0], [1.5, 1, 0]])
        self.assertEqual(len(mesh.cells_dict["vertex"]), 2)
