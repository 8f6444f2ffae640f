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
#define PARAMETERS(...)                                                                            \
	FOURTEENTH(__VA_ARGS__, TYPED_13, TYPED_12, TYPED_11, TYPED_10, TYPED_9, TYPED_8, TYPED_7, \
		   TYPED_6, TYPED_5, TYPED_4, TYPED_3, TYPED_2, TYPED_1, )                         \
	(__VA_ARGS__)
#define FOURTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, chosen, ...) chosen
#define TYPED_1(name) TYPE_##name name
#define TYPED_2(name, ...) TYPED_1(name), TYPED_1(__VA_ARGS__)
#define TYPED_3(name, ...) TYPED_1(name), TYPED_2(__VA_ARGS__)
#define TYPED_4(name, ...) TYPED_1(name), TYPED_3(__VA_ARGS__)
#define TYPED_5(name, ...) TYPED_1(name), TYPED_4(__VA_ARGS__)
#define TYPED_6(name, ...) TYPED_1(name), TYPED_5(__VA_ARGS__)
#define TYPED_7(name, ...) TYPED_1(name), TYPED_6(__VA_ARGS__)
#define TYPED_8(name, ...) TYPED_1(name), TYPED_7(__VA_ARGS__)
#define TYPED_9(name, ...) TYPED_1(name), TYPED_8(__VA_ARGS__)
#define TYPED_10(name, ...) TYPED_1(name), TYPED_9(__VA_ARGS__)
#define TYPED_11(name, ...) TYPED_1(name), TYPED_10(__VA_ARGS__)
#define TYPED_12(name, ...) TYPED_1(name), TYPED_11(__VA_ARGS__)
#define TYPED_13(name, ...) TYPED_1(name), TYPED_12(__VA_ARGS__)
