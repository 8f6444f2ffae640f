#include "sampler/safe/loops/encoding_x86_64.h"

// What follows each opcode. m: a ModRM byte. b: an immediate of 1 byte, z: of 2 or 4, v: of 2, 4 or
// 8, d: of 4. B and Z: both. u: a ModRM byte, and for a test an immediate. A dot: nothing.
// An exclamation mark: the instruction is not known here.
static const char first_map[] = "mmmmbz!!mmmmbz!!mmmmbz!!mmmmbz!!mmmmbz!!mmmmbz!!mmmmbz!!mmmmbz!!"
				"!!!!!!!!!!!!!!!!................!!!m!!!!zZbB!!!!bbbbbbbbbbbbbbbb"
				"BZ!Bmmmmmmmm!m!!..........!.!!!!!!!!....bz......bbbbbbbbvvvvvvvv"
				"BB!.!!BZ!.!!!!!!mmmm!!!!mmmmmmmm!!!!!!!!dd!b!!!!!!!!!!uu!!!!!!mm";
static const char second_map[] = "!!!!!!!!!!!!!m!!mmmmmmmmmmmmmmmm!!!!!!!!mmmmmmmm!!!!!!!!!!!!!!!!"
				 "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmBBBBmmm.mmmmmmmm"
				 "ddddddddddddddddmmmmmmmmmmmmmmmm!!!mBm!!!!!mBm!mmm!m!!mmm!Bmmmmm"
				 "mmBmBBB!........mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm!";
_Static_assert(sizeof first_map == 257 && sizeof second_map == 257, "a letter for each opcode");

enum {
	LONGEST = 15,
	// The bits of a REX prefix, and two more of EVEX.
	REX_B = 1,
	REX_X = 2,
	REX_R = 4,
	REX_W = 8,
	HIGH_REG = 16,
	HIGH_OTHER = 32
};

struct reader {
	const uint8_t *bytes;
	unsigned at, rex;
};

static uint8_t take(struct reader *reader)
{
	return reader->at++ < LONGEST ? reader->bytes[reader->at - 1] : 0;
}

static int64_t take_signed(struct reader *reader, unsigned size)
{
	uint64_t value = 0;
	for (unsigned i = 0; i < size; i++)
		value |= (uint64_t)take(reader) << 8 * i;
	return size ? (int64_t)(value << (64 - 8 * size)) >> (64 - 8 * size) : 0;
}

// Returns the byte after them.
static uint8_t read_prefixes(struct encoding *code, struct reader *reader)
{
	for (;;) {
		uint8_t byte = take(reader);
		if (byte == 0x66) {
			code->is_short = true;
			code->prefix = code->prefix ? code->prefix : PREFIX_66;
		} else if (byte == 0xf2 || byte == 0xf3) {
			code->prefix = byte == 0xf2 ? PREFIX_F2 : PREFIX_F3;
		} else if (byte == 0x64 || byte == 0x65 || byte == 0x67) {
			code->has_other_base = true;
		} else if (byte >> 4 == 4) {
			code->has_rex = true;
			reader->rex = byte & 15;
		} else if (byte != 0xf0 && (byte & 0xe7) != 0x26) {
			return byte;
		}
	}
}

static void read_vex(struct encoding *code, struct reader *reader, uint8_t kind)
{
	uint8_t first = take(reader), second = kind == 0xc5 ? first & 0x7f : take(reader);
	code->is_vex = code->has_rex = true;
	code->is_evex = kind == 0x62;
	code->map = kind == 0xc5 ? 1 : first & (code->is_evex ? 15 : 31);
	code->prefix = second & 3;
	code->other = ~second >> 3 & 15;
	code->vector_bytes = 16 << (second >> 2 & 1);
	reader->rex = (~first >> 5 & (kind == 0xc5 ? REX_R : 7)) | (second >> 4 & REX_W);
	if (!code->is_evex)
		return;
	uint8_t third = take(reader);
	reader->rex |= (~first & HIGH_REG) | (~third << 2 & HIGH_OTHER);
	code->other |= ~third << 1 & 16;
	code->broadcasts = third >> 4 & 1;
	code->vector_bytes = 16 << (third >> 5 & 3);
}

static void read_modrm(struct encoding *code, struct reader *reader)
{
	unsigned modrm = take(reader), mode = modrm >> 6, rex = reader->rex, low = modrm & 7;
	code->has_modrm = true;
	code->is_memory = mode != 3;
	code->reg = (modrm >> 3 & 7) | (rex & REX_R) << 1 | (rex & HIGH_REG);
	code->rm = low | (rex & REX_B) << 3 | (code->is_evex ? (rex & REX_X) << 3 : 0);
	if (!code->is_memory)
		return;
	code->is_relative = !mode && low == 5;
	if (low == 4) {
		unsigned sib = take(reader), index = (sib >> 3 & 7) | (rex & REX_X) << 2;
		code->index = (int8_t)(index == 4 ? -1 : (int)index);
		code->vector_index = index | (rex & HIGH_OTHER) >> 1;
		code->scale = sib >> 6;
		low = sib & 7;
	}
	bool has_base = mode || low != 5;
	code->base = (int8_t)(has_base ? (int)(low | (rex & REX_B) << 3) : -1);
	code->has_short_displacement = mode == 1;
	code->displacement = take_signed(reader, mode == 1 ? 1 : mode == 2 || !has_base ? 4 : 0);
}

static unsigned immediate_size(const struct encoding *code, char form)
{
	unsigned full = code->is_short && !code->is_wide ? 2 : 4;
	if (form == 'u')
		return code->reg & 6 ? 0 : code->opcode & 1 ? full : 1;
	if (form == 'v')
		return code->is_wide ? 8 : full;
	return form == 'b' || form == 'B'   ? 1
	       : form == 'z' || form == 'Z' ? full
					    : 4 * (form == 'd');
}

bool encoding_read(struct encoding *code, const uint8_t *bytes)
{
	struct reader reader = {.bytes = bytes};
	*code = (struct encoding){.vector_bytes = 16, .base = -1, .index = -1};
	uint8_t byte = read_prefixes(code, &reader);
	if (byte == 0xc4 || byte == 0xc5 || byte == 0x62) {
		read_vex(code, &reader, byte);
		byte = take(&reader);
	} else if (byte == 0x0f) {
		byte = take(&reader);
		code->map = byte == 0x38 ? 2 : byte == 0x3a ? 3 : 1;
		byte = code->map > 1 ? take(&reader) : byte;
	}
	code->opcode = byte;
	code->is_wide = reader.rex & REX_W;
	code->rm = (byte & 7) | (reader.rex & REX_B) << 3;
	const char *form = code->map == 0   ? &first_map[byte]
			   : code->map == 1 ? &second_map[byte]
			   : code->map == 3 ? "B"
					    : "m";
	if (*form == 'm' || *form == 'u' || *form == 'B' || *form == 'Z')
		read_modrm(code, &reader);
	code->immediate = take_signed(&reader, immediate_size(code, *form));
	code->size = reader.at;
	bool is_known_map = !code->is_vex || (code->map && code->map != 4 && code->map <= 6);
	return *form != '!' && reader.at <= LONGEST && is_known_map;
}

static struct vector_use use_in_second_map(const struct encoding *code, struct vector_use use)
{
	unsigned scalar = code->map == 5 ? 2 : code->prefix == PREFIX_F2 ? 8 : 4;
	unsigned integer = code->is_wide ? 8 : 4, opcode = code->opcode;
	bool is_scalar = code->prefix >= PREFIX_F3;
	switch (opcode) {
	case 0x10 ... 0x11:
		return (struct vector_use){is_scalar ? scalar : use.bytes, opcode & 1,
					   .is_copy = true};
	case 0x12 ... 0x13:
	case 0x16 ... 0x17:
		return (struct vector_use){code->prefix == PREFIX_F3 || use.bytes > 16 ? use.bytes
										       : 8,
					   .writes_rm = opcode & 1};
	case 0x28 ... 0x29:
	case 0x2b:
		return (struct vector_use){use.bytes, opcode & 1, .is_copy = true};
	case 0x6f:
	case 0x7f:
	case 0xe7:
		return (struct vector_use){use.bytes, opcode != 0x6f, .is_copy = true};
	case 0x7b:
	case 0x2a:
		return is_scalar ? (struct vector_use){integer, .is_rm_general = true,
						       .is_copy = true}
				 : use;
	case 0x78 ... 0x79:
	case 0x2c ... 0x2d:
		return is_scalar ? (struct vector_use){scalar, .is_reg_general = true,
						       .is_copy = true}
				 : use;
	case 0x2e ... 0x2f:
		return (struct vector_use){.bytes = code->prefix ? 8 : 4};
	case 0x5a:
	case 0xe6: // some double the width
		if (code->prefix == (opcode == 0x5a ? PREFIX_NONE : PREFIX_F3))
			return (struct vector_use){.bytes = use.bytes / (code->is_wide ? 1 : 2)};
		return (struct vector_use){.bytes = is_scalar && opcode == 0x5a ? scalar
										: use.bytes};
	case 0x51 ... 0x53:
	case 0x58 ... 0x59:
	case 0x5c ... 0x5f:
	case 0xc2:
		return (struct vector_use){.bytes = is_scalar ? scalar : use.bytes};
	case 0x50:
	case 0x93:
	case 0xc5:
	case 0xd7:
		return (struct vector_use){.is_reg_general = true, .is_copy = true};
	case 0x6e:
	case 0x92:
	case 0xc4:
		return (struct vector_use){opcode == 0xc4 ? 2 : integer, .is_rm_general = true,
					   .is_copy = opcode != 0xc4};
	case 0x7e:
		return (struct vector_use){is_scalar ? 8 : integer, !is_scalar,
					   .is_rm_general = !is_scalar, .is_copy = true};
	case 0x90 ... 0x91: // masks
		return (struct vector_use){(code->prefix ? 1 : 2) << 2 * code->is_wide, opcode & 1,
					   .is_copy = true};
	case 0xd6:
		return (struct vector_use){8, .writes_rm = true};
	default:
		return use;
	}
}

static struct vector_use use_in_third_map(const struct encoding *code, struct vector_use use)
{
	// By how much the conversions between integers change their width.
	static const uint8_t ratios[] = {2, 4, 8, 2, 4, 2};
	unsigned element = code->map == 6 ? 2 : code->is_wide ? 8 : 4, opcode = code->opcode;
	bool narrows = code->prefix == PREFIX_F3;
	switch (opcode) {
	case 0x10 ... 0x15:
	case 0x20 ... 0x25:
	case 0x30 ... 0x35:
		if (opcode >= 0x20 || narrows || opcode == 0x13)
			return (struct vector_use){use.bytes / ratios[opcode & 7], narrows,
						   .is_copy = true};
		return use;
	case 0x18 ... 0x1b:
	case 0x58 ... 0x5b:
		return (struct vector_use){4 << (opcode & 3), .is_copy = true};
	case 0x78 ... 0x7c:
		return (struct vector_use){1 + (opcode & 1), .is_rm_general = opcode > 0x79,
					   .is_copy = true};
	case 0x2e ... 0x2f:
	case 0x8e:
		return (struct vector_use){use.bytes, .writes_rm = !code->is_evex};
	case 0x63:
	case 0x8a ... 0x8b:
	case 0xa0 ... 0xa3:
		return (struct vector_use){element, .writes_rm = true};
	case 0x88 ... 0x89:
	case 0x90 ... 0x93:
		return (struct vector_use){element, .is_copy = true};
	default: { // fused multiplications and additions
		bool is_scalar = opcode > 0x90 && opcode < 0xc0 && (opcode & 9) == 9;
		return (struct vector_use){.bytes = is_scalar ? element : use.bytes};
	}
	}
}

static struct vector_use use_in_fourth_map(const struct encoding *code, struct vector_use use)
{
	unsigned integer = code->is_wide ? 8 : 4, opcode = code->opcode;
	switch (opcode) {
	case 0x0a ... 0x0b:
	case 0x21:
		return (struct vector_use){.bytes = opcode == 0x0b ? 8 : 4};
	case 0x14 ... 0x17:
		return (struct vector_use){opcode < 0x16 ? 1 + (opcode & 1) : integer, true,
					   .is_rm_general = true};
	case 0x18 ... 0x1b:
	case 0x38 ... 0x3b:
		return (struct vector_use){opcode & 2 ? 32 : 16, .writes_rm = opcode & 1};
	case 0x1d:
		return (struct vector_use){use.bytes / 2, .writes_rm = true};
	case 0x20:
	case 0x22:
		return (struct vector_use){opcode == 0x20 ? 1 : integer, .is_rm_general = true};
	default:
		use.writes_rcx = opcode == 0x61 || opcode == 0x63;
		return use;
	}
}

struct vector_use encoding_vector_use(const struct encoding *code)
{
	struct vector_use use = {.bytes = code->vector_bytes};
	use = code->map == 3       ? use_in_fourth_map(code, use)
	      : code->map % 4 == 2 ? use_in_third_map(code, use)
				   : use_in_second_map(code, use);
	if (code->broadcasts)
		use.bytes = code->is_wide ? 8 : 4;
	// The shuffles by a constant.
	use.is_copy |= code->map == 1
			       ? code->opcode == 0x70
			       : code->map == 3 && code->opcode <= 0x05 && !(code->opcode & 2);
	return use;
}
