$(BUILD)/results/selection/analyses.o $(BUILD)/harness/experiment/selection_study.o: $(wildcard results/selection/*.sql)
