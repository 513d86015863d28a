include arch/$(ARCH) common.inc
