"""The package against NVIDIA's listings of the committed cubins. tests/python/module_test.sh runs
it."""

import ctypes
import gc
import os
import re
import sys
import tempfile
import threading
import unittest
import warnings
from pathlib import Path

import cusass

CUBINS = Path(__file__).parents[2] / "tests/cubins"
CUBIN = CUBINS / "sm_90.cubin"
KERNELS = CUBINS.parent / "gpu/kernels.fatbin"
# nvdisasm reads the word as the line.
LINE = "[B------:R-:W-:-:S01] @!P2 DSETP.GE.AND P1, PT, -R4, c[0x3][0x10], P5 ;"
WORD = (0x000FE20002F2610000C004000400A62A).to_bytes(16, "little")
NOP = "[B------:R-:W-:-:S01] NOP"


def cuobjdump_listing():
    """{kernel: [(address, text, word)]}"""
    parts = (CUBINS / "sm_90.cuobjdump").read_text().split("Function : ")[1:]
    line = r"/\*(\w{4})\*/ +(.*?;) +/\* 0x(\w+) \*/\s+/\* 0x(\w+) \*/"
    return {
        part.split()[0]: [
            (int(address, 16), text, int(high + low, 16).to_bytes(16, "little"))
            for address, text, low, high in re.findall(line, part)
        ]
        for part in parts
    }


def first(kernel, mnemonic):
    return next(i for i in kernel.instructions if i.mnemonic == mnemonic)


def texts(kernel):
    return [i.text for i in kernel.instructions if i.mnemonic != "NOP"]


class Reading(unittest.TestCase):
    def test_instructions_equal_cuobjdumps(self):
        expected = cuobjdump_listing()
        self.assertIn("saxpy", expected)
        for source in CUBIN, str(CUBIN), CUBIN.read_bytes(), bytearray(CUBIN.read_bytes()):
            found = {
                kernel.name: [(i.address, i.text, i.word) for i in kernel.instructions]
                for kernel in cusass.open(source).kernels
            }
            self.assertEqual(found, expected)

    def test_a_load(self):
        kernel = cusass.open(CUBIN).kernel("saxpy")
        self.assertEqual(kernel.arch, "sm_90")
        self.assertEqual(kernel.parameters, ((0x210, 4), (0x214, 4), (0x218, 8), (0x220, 8)))
        (load,) = kernel.insert(0, "[B-1----:R-:W2:-:S03] @!P1 LDG.E.64 R4, desc[UR6][R8.64+0x10]")
        self.assertEqual((load.mnemonic, load.modifiers, load.flow), ("LDG", ("E", "64"), "next"))
        self.assertEqual(load.memory, ("global", "load", 8))
        self.assertEqual((load.guard.text, load.guard.reg, load.guard.inverted), ("!P1", 1, True))
        self.assertEqual(set(load.reads), {"P1", "UR6", "UR7", "R8", "R9"})
        self.assertEqual(load.writes, ("R4", "R5"))
        address = next(operand for operand in load.operands if operand.kind == "desc_memory")
        self.assertEqual((address.descriptor, address.reg, address.value), (6, 8, 16))
        self.assertEqual((load.stall, load.yields, load.wait_mask), (3, False, 2))
        self.assertEqual((load.write_barrier, load.read_barrier), (2, None))
        self.assertIn("LDG.E.64", repr(load))

    def test_blocks_hold_the_loop(self):
        kernel = cusass.open(KERNELS, arch="sm_90").kernel("collatz")
        blocks = kernel.blocks
        self.assertEqual(sum((block.instructions for block in blocks), ()), kernel.instructions)
        (last,) = [b for b in blocks if b.loop_depth and b.loop in b.successors and b.is_reachable]
        self.assertEqual(last.instructions[-1].target, blocks[last.loop].instructions[0])

    def test_errors(self):
        self.assertRaises(FileNotFoundError, cusass.open, CUBINS / "missing")
        self.assertRaises(cusass.Error, cusass.open, b"no binary")
        self.assertRaises(cusass.Error, cusass.open, CUBIN.read_bytes()[:999])
        self.assertRaisesRegex(cusass.Error, "no cubin for sm_80", cusass.open, CUBIN, "sm_80")
        self.assertRaises(ValueError, cusass.open, CUBIN, "hopper")
        self.assertRaises(LookupError, cusass.open(CUBIN).kernel, "*")
        self.assertRaises(TypeError, cusass.Kernel)

    def test_objects_outlive_their_parents(self):
        instruction = first(cusass.open(CUBIN.read_bytes()).kernel("saxpy"), "FFMA")
        gc.collect()
        self.assertIn(instruction.text, instruction.kernel.listing)

    def test_threads_share_a_binary(self):
        expected = [texts(kernel) for kernel in cusass.open(KERNELS, "sm_90").kernels]
        kernels = cusass.open(KERNELS, "sm_90").kernels
        results = []
        threads = [
            threading.Thread(target=lambda: results.append([texts(k) for k in kernels]))
            for _ in range(4)
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(results, [expected] * 4)


class Text(unittest.TestCase):
    def test_both_ways(self):
        self.assertEqual(cusass.assemble(LINE, arch="sm_90"), WORD)
        self.assertEqual(cusass.disassemble(WORD, "sm_90"), f"/*0000*/ {LINE}\n")
        self.assertEqual(cusass.assemble(LINE[22:], "sm_90", control=LINE[:21]), WORD)
        for lines in cuobjdump_listing().values():
            code = b"".join(word for _, _, word in lines)
            self.assertEqual(cusass.assemble(cusass.disassemble(code, "sm_90"), "sm_90"), code)

    def test_an_error_has_its_place(self):
        with self.assertRaises(cusass.Error) as caught:
            cusass.assemble("NOP\n  FADDD R0, R1, R2\nMOV R0\n", "sm_90")
        error = caught.exception
        self.assertEqual((error.line, error.column), (2, 3))
        self.assertIn("FADD", error.cause)
        self.assertEqual([finding.line for finding in error.findings], [2, 3])
        self.assertRaises(cusass.Error, cusass.disassemble, WORD[1:], "sm_90")

    def test_a_cubin_from_a_listing(self):
        original = cusass.open(CUBIN).kernel("saxpy")
        (rebuilt,) = cusass.open(cusass.assemble_cubin(original.listing)).kernels
        self.assertEqual([(i.address, i.text, i.word) for i in rebuilt.instructions],
                         cuobjdump_listing()["saxpy"])


class Editing(unittest.TestCase):
    def setUp(self):
        self.binary = cusass.open(CUBIN)
        self.kernel = self.binary.kernel("saxpy")

    def saved(self, **options):
        return cusass.open(self.binary.to_bytes(**options)).kernel("saxpy")

    def test_undoing_an_edit_gives_the_file_back(self):
        ffma = first(self.kernel, "FFMA")
        address = ffma.address
        added = self.kernel.insert(ffma, f"{NOP}\n" * 20)
        self.assertEqual(ffma.address, address + 20 * 16)
        self.assertEqual(first(self.saved(), "FFMA").address, address + 20 * 16)
        for instruction in added:
            self.kernel.delete(instruction)
        self.assertEqual(ffma.address, address)
        self.assertRaises(ValueError, self.kernel.delete, added[0])
        self.assertEqual(self.binary.to_bytes(), CUBIN.read_bytes())

    def test_saving_chooses_control_fields_and_raises_the_registers(self):
        _, add = self.kernel.insert(1, "S2R R40, SR_LANEID\nIADD3 R41, R40, 1, RZ")
        self.assertIsNone(add.stall)
        self.assertEqual(self.kernel.check(), ())
        with self.assertWarnsRegex(UserWarning, "registers"):
            saved = self.saved()
        setter, waiter = saved.instructions[1:3]
        self.assertTrue(waiter.wait_mask >> setter.write_barrier & 1)
        self.assertGreater(saved.registers, 41)

    def test_new_lines_have_labels_and_addresses(self):
        ffma = first(self.kernel, "FFMA")
        loop, skip = self.kernel.insert(1, f"again: @P5 BRA again\n@P6 BRA {ffma.address:#x}")
        self.assertEqual((loop.target, skip.target), (loop, ffma))

    def test_a_hazard_is_found_and_refused(self):
        ffma = first(self.kernel, "FFMA")
        ffma.wait_mask = 0
        self.assertEqual({(f.severity, f.address) for f in self.kernel.check()},
                         {("error", ffma.address)})
        with tempfile.TemporaryDirectory() as folder:
            self.assertRaises(cusass.Error, self.binary.save, Path(folder) / "out.cubin")
            self.assertEqual(os.listdir(folder), [])
        self.assertEqual(first(self.saved(allow_hazards=True), "FFMA").wait_mask, 0)

    def test_bad_edits_change_nothing(self):
        before = self.kernel.listing
        ffma = first(self.kernel, "FFMA")
        self.assertRaises(cusass.Error, self.kernel.replace, ffma, "FFMA R0")
        self.assertRaises(cusass.Error, self.kernel.insert, 0, "BRA 0x4000")
        self.assertRaises(IndexError, self.kernel.delete, 9999)
        for field, value in ("stall", 16), ("stall", 257), ("write_barrier", 7), ("wait_mask", -1):
            self.assertRaises(cusass.Error, setattr, ffma, field, value)
        self.assertEqual(self.kernel.listing, before)

    def test_replacing_and_the_listing(self):
        ffma = first(self.kernel, "FFMA")
        negated = re.sub(r", R(\d+) ;", r", -R\1 ;", ffma.text)
        self.kernel.listing = self.kernel.listing.replace(ffma.text, negated)
        self.assertEqual(first(self.saved(), "FFMA").text, negated)
        self.kernel.replace(first(self.kernel, "FFMA"), ffma.text)
        self.assertEqual(texts(self.saved()), texts(cusass.open(CUBIN).kernel("saxpy")))

    def test_saving_into_a_fatbin_names_the_other_architectures(self):
        binary = cusass.open(KERNELS, "sm_90")
        binary.kernel("axpy").insert(0, NOP)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "edited.fatbin"
            with self.assertWarnsRegex(UserWarning, "sm_80"):
                binary.save(path)
            kernel = cusass.open(path, "sm_90").kernel("axpy")
            self.assertEqual(kernel.instructions[0].mnemonic, "NOP")


def use_everything():
    binary = cusass.open(CUBIN.read_bytes())
    kernel = binary.kernel("saxpy")
    for owner in binary, kernel, first(kernel, "LDG"), first(kernel, "BRA"):
        for name in dir(owner):
            repr(getattr(owner, name))
    kernel.listing = kernel.listing
    kernel.delete(kernel.replace(kernel.insert(1, "NOP")[0], NOP)[0])
    first(kernel, "FFMA").wait_mask = 0
    kernel.check()
    binary.to_bytes(allow_hazards=True)
    cusass.disassemble(cusass.assemble(LINE, "sm_90"), "sm_90")
    cusass.assemble_cubin(kernel.listing, allow_hazards=True)
    for failing in (binary.to_bytes, lambda: cusass.open(b"junk"), lambda: kernel.insert(0, "?"),
                    lambda: cusass.open(CUBIN, "sm_80"), lambda: cusass.assemble("X", "sm_90")):
        try:
            failing()
        except cusass.Error:
            continue
        raise AssertionError("no error")


class MallocInfo(ctypes.Structure):
    _fields_ = [("before", ctypes.c_size_t * 7), ("in_use", ctypes.c_size_t),
                ("after", ctypes.c_size_t * 2)]


def heap_bytes():
    """What malloc has handed out, which covers the C library."""
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = MallocInfo
    return mallinfo().in_use


class Leaks(unittest.TestCase):
    def test_nothing_grows(self):
        rounds = 300

        def measure():
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                for _ in range(rounds):
                    use_everything()
            gc.collect()
            return sys.getallocatedblocks(), heap_bytes(), sys.getrefcount(None)

        before = measure()
        after = measure()
        self.assertLess(after[0] - before[0], rounds / 2)
        self.assertLess(after[1] - before[1], rounds * 16)
        self.assertLess(abs(after[2] - before[2]), rounds / 2)


if __name__ == "__main__":
    unittest.main()
