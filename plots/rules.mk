$(BUILD)/plots/figure.o: plots/style.gp
$(BUILD)/plots/page.o: plots/page.css
