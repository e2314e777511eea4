$(addprefix $(BUILD)/results/,store.o selection/store.o selection/analyses.o): $(wildcard results/*.sql results/*/*.sql)
