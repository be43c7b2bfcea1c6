"""Generates projects of any size, whose classes are alike but for their constants."""

from pathlib import Path

from corpus import JUPITER, Subject, compile_project, resolve

CLASSES_PER_PACKAGE = 20

# No test reaches `unused` or the boundary in `clamp`, so there are survivors.
CLASS = """\
package {package};

public class C{n} {{
    private int total;

    public int clamp(int value) {{ return value > {k} ? {k} : value; }}

    public int sum(int count) {{
        int sum = 0;
        for (int i = 0; i != count; i++) {{ sum += i * {k}; }}
        return sum;
    }}

    public boolean isMultiple(int value) {{ return value != 0 && value % {k} == 0; }}

    public String label(int value) {{ return value < 0 ? "below" : "c{n}:" + value; }}

    public int addTwice(int value) {{
        add(value);
        add(new C{neighbour}().clamp(value));
        return total;
    }}

    private void add(int value) {{ total += value; }}

    public int unused(int value) {{ return value - {k}; }}
}}
"""

TEST = """\
package {package};

import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.api.Test;

class C{n}Test {{
    private final C{n} it = new C{n}();

    @Test void clamps() {{ assertEquals({k}, it.clamp({k} + 5)); assertEquals(1, it.clamp(1)); }}

    @Test void sums() {{ assertEquals(6 * {k}, it.sum(4)); }}

    @Test void multiples() {{ assertTrue(it.isMultiple(2 * {k})); assertFalse(it.isMultiple(1)); }}

    @Test void labels() {{ assertEquals("c{n}:7", it.label(7)); }}

    @Test void adds() {{ assertEquals(4, it.addTwice(2)); }}
}}
"""


def generated(classes: int) -> Subject:
    def fetch(root: Path) -> list[Path]:
        for n in range(classes):
            group, place = divmod(n, CLASSES_PER_PACKAGE)
            package = f"generated.p{group}"
            values = {"package": package, "n": n, "k": n % 97 + 3, "neighbour": n - min(place, 1)}
            for part, name, text in [("main", f"C{n}", CLASS), ("test", f"C{n}Test", TEST)]:
                folder = root.joinpath(part, *package.split("."))
                folder.mkdir(parents=True, exist_ok=True)
                (folder / f"{name}.java").write_text(text.format(**values))
        jars = resolve(root, *JUPITER)
        compile_project(root, root / "main", root / "test", jars, "UTF-8")
        return jars

    return Subject(f"generated-{classes}", fetch, "generated.*", "generated.*")
