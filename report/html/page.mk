# The HTML page. Its modules become one script, main.js last, so no two may declare the same name.

PAGE_MODULES := $(filter-out %/main.js,$(sort $(wildcard report/html/page/*.js))) report/html/page/main.js
$(B)/obj/page.js: $(PAGE_MODULES)
	@mkdir -p $(@D)
	sed -e '/^import .*;$$/d' -e '/^import /,/;$$/d' -e 's/^export //' $^ >$@
$(B)/obj/host/report/html/assets.o: report/html/assets.S $(B)/obj/page.js report/html/page/page.css
	@mkdir -p $(@D)
	$(CC) -DPAGE_SCRIPT='"$(word 2,$^)"' -DPAGE_STYLE='"$(word 3,$^)"' -c $< -o $@
$(B)/obj/host.a: $(B)/obj/host/report/html/assets.o
