// What the Fortran programs call: a C function whose name really ends in an underscore.
static volatile int sink;

__attribute__((noinline)) void mark_(const int *value)
{
	sink = *value; // C for Fortran
}
