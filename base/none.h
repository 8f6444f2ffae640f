#pragma once

// In place of an index or a rank.
enum {
	NONE = -1
};
