// The page's script and style as C strings. The files' names come from page.mk.
	.section .rodata
	.globl page_script, page_style
	.hidden page_script, page_style
page_script:
	.incbin PAGE_SCRIPT
	.byte 0
page_style:
	.incbin PAGE_STYLE
	.byte 0
	.section .note.GNU-stack, "", %progbits
