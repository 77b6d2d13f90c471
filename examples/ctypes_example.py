"""Assembles and disassembles a line: python3 ctypes_example.py build/libcusass.so sm_90a"""
import ctypes
import sys
from ctypes import byref, c_char_p, c_size_t, c_uint, c_uint64, c_void_p


class Word(ctypes.Structure):
    _fields_ = [("lo", c_uint64), ("hi", c_uint64)]


lib = ctypes.CDLL(sys.argv[1])


def declare(name, result, *arguments):
    function = getattr(lib, "cusass_" + name)
    function.restype, function.argtypes = result, arguments
    return function


find_set = declare("find_set", c_void_p, c_char_p)
assemble = declare("assemble", c_uint, c_void_p, c_char_p, c_size_t, c_void_p, c_void_p, c_void_p)
decode = declare("decode", c_uint, c_void_p, Word, c_void_p)
to_text = declare("format", c_size_t, c_void_p, c_void_p, c_uint64, c_char_p)
field = declare("status_field", c_char_p, c_uint)
cause = declare("status_cause", c_char_p, c_uint)


def check(status):
    if status:
        sys.exit(f"{field(status).decode()}: {cause(status).decode()}")


isa = find_set(sys.argv[2].encode()) or sys.exit(f"{sys.argv[2]} is not built in")
line = b"[B------:R-:W-:-:S01] @!P2 DSETP.GE.AND P1, PT, -R4, c[0x3][0x10], P5"
word = Word()
check(assemble(isa, line, len(line), None, byref(word), None))

instruction = (c_uint64 * 128)()  # room for a cusass_instruction, whose members we do not need
text = ctypes.create_string_buffer(4096)  # CUSASS_TEXT_SIZE
check(decode(isa, word, instruction))
to_text(isa, instruction, 0, text)
print(f"0x{word.hi:016x}{word.lo:016x} {text.value.decode()}")
