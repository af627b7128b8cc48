"""What a finished run tells: report.html, metrics.json and test_predictions.csv."""
