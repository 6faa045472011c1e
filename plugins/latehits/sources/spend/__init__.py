"""Ad spend by day and campaign: from CSV files, a table, or Google Ads' transfer to BigQuery."""
