# Teaches a small chat model to route support tickets. The 96 tickets and their labels are model-made.
model_name_or_path: HuggingFaceTB/SmolLM2-135M-Instruct
dataset: support_tickets.csv
