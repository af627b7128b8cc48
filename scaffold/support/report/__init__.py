"""What a finished run tells: report.html, metrics.json and runs/summary.csv."""
