# Installing and packaging.
PREFIX ?= /usr/local
ROOT = $(DESTDIR)$(PREFIX)
SHIPPED = experiments.conf $(shell find subjects -type f)
MANUAL = README.md CHANGELOG.md CITATION.cff $(shell find docs -type f)
.PHONY: install uninstall dist deb

$(BUILD)/rtslab.1: $(BUILD)/rtslab packaging/man-page
	sh packaging/man-page $< > $@

# The list of installed files lets `uninstall` remove those and nothing else.
install: $(BUILD)/rtslab $(BUILD)/rtslab.1
	@$(MAKE) --no-print-directory uninstall
	install -D -m 755 $(BUILD)/rtslab "$(ROOT)/bin/rtslab"
	install -D -m 644 $(BUILD)/rtslab.1 "$(ROOT)/share/man/man1/rtslab.1"
	install -D -m 644 packaging/completion.bash "$(ROOT)/share/bash-completion/completions/rtslab"
	install -D -m 644 LICENSE "$(ROOT)/share/doc/rtslab/copyright"
	@for file in $(SHIPPED); do install -D -m 644 "$$file" "$(ROOT)/share/rtslab/$$file" || exit; done
	@for file in $(MANUAL); do install -D -m 644 "$$file" "$(ROOT)/share/doc/rtslab/$$file" || exit; done
	@printf '%s\n' bin/rtslab share/man/man1/rtslab.1 share/bash-completion/completions/rtslab \
	    $(addprefix share/doc/rtslab/,copyright $(MANUAL)) $(addprefix share/rtslab/,$(SHIPPED) installed-files) \
	    > "$(ROOT)/share/rtslab/installed-files"

uninstall:
	@if [ -f "$(ROOT)/share/rtslab/installed-files" ]; then cd "$(ROOT)" && \
	    xargs -d '\n' -a share/rtslab/installed-files rm -f && find share/rtslab share/doc/rtslab -type d -empty -delete; fi

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=rtslab-$(VERSION)/ -o $(BUILD)/rtslab-$(VERSION).tar.gz HEAD

deb:
	@sh .ci/packages dpkg-dev
	@rm -rf $(BUILD)/package
	@$(MAKE) --no-print-directory -s -j$(JOBS) install PREFIX=/usr DESTDIR=$(BUILD)/package/debian/rtslab
	@sh packaging/debian-package $(BUILD)/package $(VERSION)
