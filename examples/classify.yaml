# Trains a small encoder to sort support tickets by team and priority. The 96 tickets and their labels are model-made.
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
stage: classify
dataset: support_tickets.csv
