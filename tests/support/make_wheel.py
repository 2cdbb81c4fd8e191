"""Writes a wheel of the package tinydep, whose COST is its version. Arguments: FOLDER VERSION."""

import sys
import zipfile

folder, version = sys.argv[1:]
about = f"tinydep-{version}.dist-info/"
with zipfile.ZipFile(f"{folder}/tinydep-{version}-py3-none-any.whl", "w") as wheel:
    wheel.writestr("tinydep.py", f"COST = {version}\n")
    wheel.writestr(about + "METADATA",
                   f"Metadata-Version: 2.1\nName: tinydep\nVersion: {version}\n")
    wheel.writestr(about + "WHEEL",
                   "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
    wheel.writestr(about + "RECORD", "")
