//go:build !purego

#include "textflag.h"

// func imprintInAssembly(weight uint32, words []byte) uint32
//
// Eight words at a time. Y0 has their weights, Y1 what those grow by, and Y2 the sums.
TEXT ·imprintInAssembly(SB), NOSPLIT, $0-36
	MOVQ words_base+8(FP), SI
	MOVQ words_len+16(FP), CX

	MOVQ         $0x0e0c0a0806040200, AX
	VMOVQ        AX, X0
	VPMOVZXBD    X0, Y0
	MOVL         weight+0(FP), AX
	VMOVD        AX, X1
	VPBROADCASTD X1, Y1
	VPADDD       Y1, Y0, Y0 // weight + 0, 2, ... 14
	MOVL         $16, AX
	VMOVD        AX, X1
	VPBROADCASTD X1, Y1
	VPXOR        Y2, Y2, Y2

next:
	VMOVDQU (SI), Y3
	VPSRLD  $16, Y3, Y4
	VPXOR   Y4, Y3, Y3 // value ^ value>>16
	VPMULLD Y0, Y3, Y3
	VPADDD  Y3, Y2, Y2
	VPADDD  Y1, Y0, Y0
	ADDQ    $32, SI
	SUBQ    $32, CX
	JNZ     next

	VEXTRACTI128 $1, Y2, X3
	VPADDD       X3, X2, X2
	VPHADDD      X2, X2, X2
	VPHADDD      X2, X2, X2
	VMOVD        X2, AX
	VZEROUPPER
	MOVL         AX, ret+32(FP)
	RET
