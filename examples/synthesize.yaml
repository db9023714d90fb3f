# Makes questions and answers from a guide: tuneboard synthesize example:synthesize --to questions.jsonl
# So small a teacher shows how it works. For rows worth training on, name a stronger one. The guide is model-made.
dataset: railway_guide.csv
teacher_model: HuggingFaceTB/SmolLM2-360M-Instruct
num_rows: 20
