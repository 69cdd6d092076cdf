# make reference-lessons runs the commands of the pages in docs/lessons/, and renews the pages'
# figures and their charts in plots/lessons/. LESSONS='bits cache' renews only those.
LESSONS ?= $(filter-out README,$(basename $(notdir $(wildcard docs/lessons/*.md))))

REFERENCE_GOALS += reference-lessons
DEBS_reference-lessons += $(COMMAND_DEBS) $(CHART_DEBS) pngquant=pngquant
DEBS_reference += $(DEBS_reference-lessons)
INSTALLED_DOCS += $(wildcard docs/lessons/*.md plots/lessons/*.png)

.PHONY: reference-lessons
reference-lessons: $(BUILD)/filterlab
	@mkdir -p plots/lessons
	@set -e; for name in $(LESSONS); do \
	    sh mk/lesson_page.sh $< docs/lessons/$$name.md $(BUILD)/lessons/$$name; \
	    rm -f plots/lessons/$$name-*.png; \
	    for picture in $(BUILD)/lessons/$$name/1/*.png; do \
	        pngquant --nofs --speed 8 --output plots/lessons/$${picture##*/} 64 $$picture; \
	    done; \
	done
