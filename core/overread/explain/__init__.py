"""Why a model made its call: counterfactuals, maps and anatomy. It all runs in workers."""
