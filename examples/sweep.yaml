# Tries two ranks and a range of learning rates on the support tickets: tuneboard sweep example:sweep
model_name_or_path: HuggingFaceTB/SmolLM2-135M-Instruct
dataset: support_tickets.csv
sweep:
  learning_rate: 1e-4..3e-3
  lora_rank: [8, 32]
