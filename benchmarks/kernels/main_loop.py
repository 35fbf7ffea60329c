"""Counts the instructions in each kernel's main loop, for each FP4 matrix instruction. Needs no GPU.

    python benchmarks/kernels/main_loop.py FILE...

A FILE is any library, object or cubin with 120a code.
"""

import re
import subprocess
import sys

from blackwell_build.binary.disassembly import find_nvdisasm


def main_loop(code):
    """The mnemonics of the shortest loop that holds an OMMA, or none."""
    listing = [
        (int(at, 16), text) for at, text in re.findall(r"/\*([0-9a-f]{4,})\*/\s+(?:@\S+ )?(.*?);", code)
    ]
    branches = [(int(to[1], 16), at) for at, text in listing if (to := re.match(r"BRA.*0x(\w+)", text))]
    loops = [[text.split()[0] for at, text in listing if start <= at <= end] for start, end in branches]
    return min((loop for loop in loops if any(name.startswith("OMMA") for name in loop)), key=len, default=[])


def main(files):
    cuobjdump = find_nvdisasm().with_stem("cuobjdump")
    print("each OMMA  loop  OMMA  kernel")
    for file in files:
        listing = subprocess.check_output([cuobjdump, "-sass", file], text=True)
        for section in listing.split("Function : ")[1:]:
            name, code = section.split("\n", 1)
            if loop := main_loop(code):
                products = sum(mnemonic.startswith("OMMA") for mnemonic in loop)
                print(f"{len(loop) / products:9.2f} {len(loop):5} {products:5}  {name}")


if __name__ == "__main__":
    main(sys.argv[1:])
