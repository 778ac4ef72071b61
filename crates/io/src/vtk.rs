//! VTK's XML formats: an unstructured grid (`.vtu`), and a series of them in time (`.pvd`).

use std::io::{self, Write};

use quick_xml::escape::escape;

/// VTK's numbers for the boxes and for the simplices of zero to three dimensions.
const BOXES: [u8; 4] = [1, 3, 9, 12];
const SIMPLICES: [u8; 4] = [1, 3, 5, 10];

/// Points in space, and the cells that join them.
pub struct Mesh {
    points: Vec<[f64; 3]>,
    corners: Vec<usize>,
    /// The kind of each cell, and where its corners end.
    cells: Vec<(u8, usize)>,
}

/// Values at the points of a mesh.
pub struct Array<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its unit; empty for none.
    pub unit: String,
    /// One for a scalar, and two or three for a vector.
    pub components: Vec<&'a [f64]>,
}

impl Mesh {
    /// Points with no cells yet.
    pub fn new(points: Vec<[f64; 3]>) -> Self {
        Self { points, corners: Vec::new(), cells: Vec::new() }
    }

    /// Adds a cell of a grid, whose corners are listed with the first axis changing fastest.
    pub fn add_box(&mut self, corners: &[usize]) {
        self.corners.extend([0, 1, 3, 2, 4, 5, 7, 6][..corners.len()].iter().map(|&corner| corners[corner]));
        self.cells.push((BOXES[corners.len().ilog2() as usize], self.corners.len()));
    }

    /// Adds a vertex, a line, a triangle or a tetrahedron, and turns it the way that VTK wants.
    pub fn add_simplex(&mut self, corners: &[usize]) {
        let edge = |to: usize| match corners.get(to) {
            Some(&corner) => std::array::from_fn(|axis| self.points[corner][axis] - self.points[corners[0]][axis]),
            None => std::array::from_fn(|axis| f64::from(axis + 1 == to)),
        };
        let [a, b, c]: [[f64; 3]; 3] = [1, 2, 3].map(edge);
        let volume: f64 =
            (0..3).map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3])).sum();
        let start = self.corners.len();
        self.corners.extend(corners);
        if volume < 0.0 {
            self.corners.swap(start, start + 1);
        }
        self.cells.push((SIMPLICES[corners.len() - 1], self.corners.len()));
    }

    /// Writes a `.vtu` file with these values at the points, whose coordinates are in `unit`.
    pub fn write(&self, unit: &str, arrays: &[Array], out: &mut dyn Write) -> io::Result<()> {
        let (points, cells) = (self.points.len(), self.cells.len());
        writeln!(out, r#"<VTKFile type="UnstructuredGrid" version="1.0"><UnstructuredGrid>"#)?;
        writeln!(out, r#"<Piece NumberOfPoints="{points}" NumberOfCells="{cells}"><Points>"#)?;
        array(out, r#"type="Float64" NumberOfComponents="3""#, unit, self.points.as_flattened())?;
        writeln!(out, "</Points><Cells>")?;
        array(out, r#"type="Int64" Name="connectivity""#, "", &self.corners)?;
        array(out, r#"type="Int64" Name="offsets""#, "", self.cells.iter().map(|cell| cell.1))?;
        array(out, r#"type="UInt8" Name="types""#, "", self.cells.iter().map(|cell| cell.0))?;
        writeln!(out, "</Cells><PointData>")?;
        for Array { name, unit, components } in arrays {
            let (width, shape) = if components.len() == 1 { (1, "") } else { (3, r#" NumberOfComponents="3""#) };
            let values =
                (0..points * width).map(|at| components.get(at % width).map_or(0.0, |values| values[at / width]));
            array(out, &format!(r#"type="Float64" Name="{}"{shape}"#, escape(*name)), unit, values)?;
        }
        writeln!(out, "</PointData></Piece></UnstructuredGrid></VTKFile>")
    }
}

fn array(
    out: &mut dyn Write,
    attributes: &str,
    unit: &str,
    values: impl IntoIterator<Item = impl std::fmt::Debug>,
) -> io::Result<()> {
    writeln!(out, r#"<DataArray {attributes} format="ascii">"#)?;
    values.into_iter().try_for_each(|value| write!(out, "{value:?} "))?;
    if !unit.is_empty() {
        write!(out, r#"<InformationKey name="UNITS_LABEL" location="vtkDataArray">{}</InformationKey>"#, escape(unit))?;
    }
    writeln!(out, "\n</DataArray>")
}

/// Writes a `.pvd` file that lists each time with its `.vtu` file.
pub fn vtk_series(steps: &[(f64, String)], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, r#"<VTKFile type="Collection" version="1.0"><Collection>"#)?;
    for (time, file) in steps {
        writeln!(out, r#"<DataSet timestep="{time:?}" file="{}"/>"#, escape(file.as_str()))?;
    }
    writeln!(out, "</Collection></VTKFile>")
}
