# srl_plus against stronger rivals than the paper's, on new splits and four larger datasets too.
# It needs the `real` extra, and R or conda.
name: extended
seed: 2026
defaults: fair

selection:
  also: [adult, magic, 537_houses, 215_2dplanes]

splits:
  repeats: 3
  repeat_below_rows: 300
  folds: 5

models: [srl_plus, srl, lasso, rf, xgb_tuned, svm_rbf, ebm, baseline, cart, gam, mars, figs, aplr]
settings:
  rf:
    tuning_trees: 100 # the final forest has 500
    max_tuning_rows: 3000
  ebm:
    out_of_fold: false # it would triple the model's time, only to let it join the stack

case_studies: null

analysis:
  reference: srl_plus
  stack: true
  subsets:
    reserved: # srl_plus was not designed on these, though its earlier versions were scored on them
      - 1028_SWD
      - 1089_USCrime
      - 210_cloud
      - 229_pwLinear
      - 519_vinnie
      - 527_analcatdata_election2000
      - 547_no2
      - 663_rabe_266
      - 678_visualizing_environmental
      - 695_chatfield_4
      - GAMETES_Epistasis_2_Way_20atts_0.4H_EDM_1_1
      - GAMETES_Heterogeneity_20atts_1600_Het_0.4_0.2_75_EDM_2_001
      - analcatdata_bankruptcy
      - analcatdata_cyyoung8092
      - analcatdata_japansolvent
      - australian
      - banana
      - breast
      - breast_w
      - buggyCrx
      - bupa
      - cleve
      - credit_a
      - credit_g
      - crx
      - german
      - glass2
      - heart_c
      - hepatitis
      - ionosphere
      - irish
      - mofn_3_7_10
      - monk3
      - prnn_synth
      - saheart
      - spectf
      - threeOf9
      - titanic
      - tokyo1
