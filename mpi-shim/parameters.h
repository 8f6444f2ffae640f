// A parameter's name gives its type, so that a call lists its parameters only once. The compiler
// checks the result against mpi.h. A leading r is for the receiving side, t for the target.
#pragma once

// Chooses between a call and its large-count form; large_calls.def switches it.
#define BY_WIDTH(plain, large) plain

#define TYPE_data const void *
#define TYPE_compared const void *
#define TYPE_buffer void *
#define TYPE_count BY_WIDTH(int, MPI_Count)
#define TYPE_rcount BY_WIDTH(int, MPI_Count)
#define TYPE_tcount BY_WIDTH(int, MPI_Count)
#define TYPE_large_count MPI_Count
#define TYPE_partitions int
#define TYPE_partition int
#define TYPE_nothing int // stands for an empty list
#define TYPE_peer int
#define TYPE_source int
#define TYPE_root int
#define TYPE_tag int
#define TYPE_rtag int
#define TYPE_color int
#define TYPE_key int
#define TYPE_reorder int
#define TYPE_descriptor int
#define TYPE_unit BY_WIDTH(int, MPI_Aint)
#define TYPE_mode int
#define TYPE_lock int
#define TYPE_whence int
#define TYPE_code int
#define TYPE_required int
#define TYPE_counts const BY_WIDTH(int, MPI_Count) *
#define TYPE_rcounts const BY_WIDTH(int, MPI_Count) *
#define TYPE_displs const BY_WIDTH(int, MPI_Aint) *
#define TYPE_rdispls const BY_WIDTH(int, MPI_Aint) *
#define TYPE_dims const int *
#define TYPE_periods const int *
#define TYPE_degrees const int *
#define TYPE_sources const int *
#define TYPE_targets const int *
#define TYPE_weights const int *
#define TYPE_rweights const int *
#define TYPE_flag int *
#define TYPE_size_out BY_WIDTH(int, MPI_Count) *
#define TYPE_count_out int *
#define TYPE_index int *
#define TYPE_indices int *
#define TYPE_errors int *
#define TYPE_argc int *
#define TYPE_provided int *
#define TYPE_command const char *
#define TYPE_name const char *
#define TYPE_port const char *
#define TYPE_service const char *
#define TYPE_path const char *
#define TYPE_representation const char *
#define TYPE_port_out char *
#define TYPE_argv char **
#define TYPE_commands char **
#define TYPE_argvs char ***
#define TYPE_argv_out char ***
#define TYPE_displ MPI_Aint
#define TYPE_length MPI_Aint
#define TYPE_offsets const MPI_Aint *
#define TYPE_roffsets const MPI_Aint *
#define TYPE_offset MPI_Offset
#define TYPE_offset_out MPI_Offset *
#define TYPE_type MPI_Datatype
#define TYPE_rtype MPI_Datatype
#define TYPE_ttype MPI_Datatype
#define TYPE_types const MPI_Datatype *
#define TYPE_rtypes const MPI_Datatype *
#define TYPE_comm MPI_Comm
#define TYPE_bridge MPI_Comm
#define TYPE_comm_out MPI_Comm *
#define TYPE_group MPI_Group
#define TYPE_rgroup MPI_Group
#define TYPE_session session_t
#define TYPE_session_out session_t *
#define TYPE_errhandler MPI_Errhandler
#define TYPE_on_query MPI_Grequest_query_function *
#define TYPE_on_free MPI_Grequest_free_function *
#define TYPE_on_cancel MPI_Grequest_cancel_function *
#define TYPE_op MPI_Op
#define TYPE_info MPI_Info
#define TYPE_infos const MPI_Info *
#define TYPE_message MPI_Message *
#define TYPE_handle MPI_Request
#define TYPE_request MPI_Request *
#define TYPE_requests MPI_Request *
#define TYPE_status MPI_Status *
#define TYPE_statuses MPI_Status *
#define TYPE_win MPI_Win
#define TYPE_win_out MPI_Win *
#define TYPE_file MPI_File
#define TYPE_file_out MPI_File *

// ARGUMENTS(count, comm) is `count, comm`; PARAMETERS(count, comm) is `int count, MPI_Comm comm`.
#define ARGUMENTS(...) __VA_ARGS__
#define PARAMETERS(...) EACH(TYPED, __VA_ARGS__)
#define TYPED(name) TYPE_##name name
#define EACH(f, ...)                                                                               \
	FOURTEENTH(__VA_ARGS__, EACH_13, EACH_12, EACH_11, EACH_10, EACH_9, EACH_8, EACH_7,        \
		   EACH_6, EACH_5, EACH_4, EACH_3, EACH_2, EACH_1, )                               \
	(f, __VA_ARGS__)
#define FOURTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, chosen, ...) chosen
#define EACH_1(f, name) f(name)
#define EACH_2(f, name, ...) f(name), EACH_1(f, __VA_ARGS__)
#define EACH_3(f, name, ...) f(name), EACH_2(f, __VA_ARGS__)
#define EACH_4(f, name, ...) f(name), EACH_3(f, __VA_ARGS__)
#define EACH_5(f, name, ...) f(name), EACH_4(f, __VA_ARGS__)
#define EACH_6(f, name, ...) f(name), EACH_5(f, __VA_ARGS__)
#define EACH_7(f, name, ...) f(name), EACH_6(f, __VA_ARGS__)
#define EACH_8(f, name, ...) f(name), EACH_7(f, __VA_ARGS__)
#define EACH_9(f, name, ...) f(name), EACH_8(f, __VA_ARGS__)
#define EACH_10(f, name, ...) f(name), EACH_9(f, __VA_ARGS__)
#define EACH_11(f, name, ...) f(name), EACH_10(f, __VA_ARGS__)
#define EACH_12(f, name, ...) f(name), EACH_11(f, __VA_ARGS__)
#define EACH_13(f, name, ...) f(name), EACH_12(f, __VA_ARGS__)
