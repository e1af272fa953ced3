CREATE DATABASE shop;
USE shop;
CREATE TABLE prices (product int, price int, KEY by_product (product));
INSERT INTO prices SELECT 600000 - seq, seq % 90 FROM seq_1_to_600000;
CREATE USER shop IDENTIFIED BY 'shop';
GRANT ALL ON shop.* TO shop;
CREATE USER root IDENTIFIED BY 'root';
GRANT ALL ON *.* TO root;
