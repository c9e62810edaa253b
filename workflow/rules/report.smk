rule tables:
    input:
        STORED_PLAN,
        rules.collect_scores.output.record,
        EXTRA_OUTLINES,
    output:
        outline=RESULTS / "sections/analysis.json",
        table2=RESULTS / "tables/table2.csv",
        duplicates=RESULTS / "duplicates.csv",
    localrule: True
    shell:
        "{STEP} analyse {PLAN_PATH:q}"


rule write_report:
    input:
        rules.tables.output.outline,
        EXTRA_OUTLINES,
    output:
        RESULTS / "report.html",
    localrule: True
    shell:
        "{STEP} report {PLAN_PATH:q} {input:q}"
