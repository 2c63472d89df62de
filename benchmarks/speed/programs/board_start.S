/* Reset code for Ibex's boards, whose RAM starts as zeros: call main, and end the run. */
	.section .vectors, "ax"
	.org	0x80
	.global	_start
_start:
	.option	push
	.option	norelax
	la	gp, __global_pointer$
	.option	pop
	la	sp, __stack
	la	tp, thread_data
	call	main
	la	t0, tohost
	li	t1, 1
	sw	t1, 0(t0)
1:	j	1b
