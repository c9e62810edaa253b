AUDIT_FILES = [path for _, path in PLAN.config.audit if path]

if PLAN.config.case_studies and set(PLAN.config.case_studies.datasets) & set(PLAN.fetches):
    EXTRA_OUTLINES.append(RESULTS / "sections/case_studies.json")

if AUDIT_FILES or PLAN.config.repairs:
    EXTRA_OUTLINES.append(RESULTS / "sections/audit.json")


rule study_cases:
    input:
        STORED_PLAN,
        rules.collect_scores.output.record,
    output:
        RESULTS / "sections/case_studies.json",
    localrule: True
    shell:
        "{STEP} case_studies {PLAN_PATH:q} {output:q}"


rule audit_paper:
    input:
        STORED_PLAN,
        AUDIT_FILES,
        rules.collect_scores.output.record,
    output:
        RESULTS / "sections/audit.json",
    localrule: True
    shell:
        "{STEP} audit {PLAN_PATH:q} {output:q}"
