// Walking, searching and sorting GLib's arrays.
#pragma once

#include <glib.h>

// Declares `item` as a pointer to each element of a GArray, which must not grow meanwhile.
#define for_each(type, item, array)                                                                \
	for (type *item = (void *)(array)->data,                                                   \
		  *item##_end = (array)->len ? item + (array)->len : item;                         \
	     item != item##_end; item++)

// The same for the pointers in a GPtrArray.
#define for_each_pointer(type, item, array)                                                        \
	for (type * item, **item##_slot = (void *)(array)->pdata;                                  \
	     item##_slot && (void **)item##_slot < (array)->pdata + (array)->len &&                \
	     (item = *item##_slot, TRUE);                                                          \
	     item##_slot++)

// How many elements meet `condition`, an expression in `item`, given that those come first.
#define count_leading(type, array, condition)                                                      \
	count_leading_in((type *)(array)->data, (array)->len, condition)
#define count_leading_in(elements, count, condition)                                               \
	({                                                                                         \
		guint low_ = 0;                                                                    \
		for (guint high_ = (count); low_ < high_;) {                                       \
			guint middle_ = low_ + (high_ - low_) / 2;                                 \
			__auto_type item = (elements) + middle_;                                   \
			if (condition)                                                             \
				low_ = middle_ + 1;                                                \
			else                                                                       \
				high_ = middle_;                                                   \
		}                                                                                  \
		low_;                                                                              \
	})

// Defines a function for sorting by `key`, an expression in `item`, a pointer to an element.
// Negate the key to put the largest first.
#define DEFINE_ORDER(name, type, key)                                                              \
	static inline int name(const void *a, const void *b)                                       \
	{                                                                                          \
		const __typeof__(type) *item = a;                                                  \
		__auto_type left = (key);                                                          \
		item = b;                                                                          \
		return (left > (key)) - (left < (key));                                            \
	}

// The same, with another such function to decide between equal keys.
#define DEFINE_ORDER_THEN(name, type, key, tie_order)                                              \
	DEFINE_ORDER(name##_alone, type, key)                                                      \
	static inline int name(const void *a, const void *b)                                       \
	{                                                                                          \
		int order = name##_alone(a, b);                                                    \
		return order ? order : tie_order(a, b);                                            \
	}
