// Whether a counted run can work on this node.
#pragma once

// Why it cannot, or NULL. The caller frees it.
char *count_obstacle(const char *installation);
