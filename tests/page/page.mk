# The page's linters, and its tests in a browser. Only these need Node.

PAGE_TOOLS := tests/page/node_modules/.package-lock.json
$(PAGE_TOOLS): tests/page/package-lock.json
	@scripts/install-packages.sh node
	cd tests/page && npm ci --silent --ignore-scripts --no-audit --no-fund

.PHONY: browser lint-page test-page
lint: lint-page
lint-page: $(PAGE_TOOLS)
	@tests/page/node_modules/.bin/eslint --config tests/page/eslint.config.js --max-warnings 0 report/html/page tests/page
	@tests/page/node_modules/.bin/tsc --project tests/page

PAGES := $(abspath $(B))/tests/pages
test-page: browser
	@scripts/install-packages.sh build mpi firefox
	+@$(SUBMAKE) all $(SYNTHESIZE)
	@rm -rf '$(PAGES)' && mkdir '$(PAGES)'
	@cd '$(PAGES)' && BUILD='$(abspath $(B))' timeout 600 '$(CURDIR)/tests/page/profiles.sh' >log 2>&1 || { cat log; exit 1; }
	@for browser in chromium firefox; do echo "In $$browser:"; \
		PAGES='$(PAGES)' PAGE_BROWSER=$$browser node --test --test-reporter spec tests/page/page.test.js || exit; done

.PHONY: test-speedscope
test-speedscope: $(PAGE_TOOLS)
	@scripts/install-packages.sh build browser
	+@$(SUBMAKE) all
	@BUILD='$(abspath $(B))' node --test --test-reporter spec tests/page/speedscope.test.js

browser: $(PAGE_TOOLS)
	@scripts/install-packages.sh browser
bench: browser
